#include "judge/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include <umgate/error.hpp>

#include "judge/coverage.hpp"
#include "judge/decision.hpp"
#include "judge/diagnosis.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

using Side = std::vector<const JudgedRun*>;

struct Sighting {
  const JudgedRun* run;
  const JudgedScenario* scenario;
  const JudgedRatio* ratio;
};

using Sightings = std::vector<Sighting>;

// A side's measurements, grouped by ratio and size, in the order of the first run that has each.
std::vector<Sightings> sightings_in(const Side& runs) {
  std::vector<Sightings> groups;
  std::map<std::pair<std::string, std::size_t>, std::size_t> places;
  for (const JudgedRun* run : runs) {
    for (const auto& scenario : run->scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (!ratio.measured()) continue;
        const auto [place, added] = places.try_emplace({ratio.id, scenario.size}, groups.size());
        if (added) groups.emplace_back();
        groups[place->second].push_back({run, &scenario, &ratio});
      }
    }
  }
  return groups;
}

bool disturbed(const Sighting& seen) { return !seen.scenario->disturbances.empty(); }

// A disturbed run makes the baseline slow, so it is left out unless there is no other.
Sightings baseline_of(Sightings before, std::vector<std::string>& notes) {
  if (!std::ranges::all_of(before, disturbed) && std::erase_if(before, disturbed) > 0) {
    add_once(notes, before.front().scenario->name + ": disturbed runs before are left out");
  }
  return before;
}

// What a run's own verdict makes it as one of several.
Standing standing_among_runs(const JudgedRatio& run) {
  if (run.verdict == Verdict::fail) return {Standing::lasting_miss};
  if (run.verdict == Verdict::inconclusive) return {Standing::disturbed};
  return {run.verdict == Verdict::improved ? Standing::gain : Standing::inside};
}

// Each run after is decided as `check` would by a calibration with this bound. The runs then count
// as the processes of a gate do.
JudgedRatio decide_after(const Sightings& after, const Bound& bound, const Facts& before) {
  std::vector<JudgedRatio> runs;
  std::vector<Standing> standings;
  std::optional<double> blunt;
  for (const auto& [run, scenario, ratio] : after) {
    JudgedRatio fresh = *ratio;
    fresh.margin = fresh.could_miss = std::nullopt;
    runs.push_back(
        decide(std::move(fresh),
               ratio->processes.empty() ? std::vector<Measurement>{*ratio} : ratio->processes,
               {{bound, circumstances_of(before, run->facts)}}));
    standings.push_back(standing_among_runs(runs.back()));
    blunt = std::max(blunt, runs.back().could_miss);
  }
  if (runs.size() == 1) return runs.front();
  Outcome outcome = outcome_of(standings, Evidence::runs);
  // The other runs outvote one stray and what a busy host can cause, but no graver loss that
  // recurs.
  const auto is_grave = [](const JudgedRatio& run) {
    return run.verdict == Verdict::fail && run.loss &&
           run.loss->factor() > pace_of(run, run.slow_arm()->part).passing;
  };
  if (const auto grave = std::ranges::count_if(runs, is_grave);
      grave > 1 && is_green(outcome.verdict)) {
    outcome = {Verdict::inconclusive,
               static_cast<std::size_t>(std::ranges::find_if(runs, is_grave) - runs.begin()),
               fmt::format("outside in {} of {} runs, by more than a busy host explains", grave,
                           runs.size())};
  }
  // The typical run among those that agree with the outcome stands for them all.
  const Verdict shown = runs[outcome.shown].verdict;
  std::erase_if(runs, [&](const JudgedRatio& run) { return run.verdict != shown; });
  std::ranges::stable_sort(runs, {}, [](const JudgedRatio& run) { return run.judged().value; });
  JudgedRatio decided = runs[runs.size() / 2];
  decided.could_miss = blunt;
  if (decided.verdict != Verdict::inconclusive) decided.note = outcome.note;
  decided.verdict = outcome.verdict;
  return decided;
}

ComparedRatio compare_ratio(const Sightings& before, const Sightings& after,
                            const Tolerance& tolerance) {
  std::vector<const JudgedRatio*> baseline;
  std::ranges::transform(before, std::back_inserter(baseline), &Sighting::ratio);
  const JudgedScenario& first = *before.front().scenario;
  const Bound bound = calibrated_bound(first, baseline, tolerance);
  const JudgedRatio* typical = *std::ranges::min_element(baseline, {}, [&](auto* ratio) {
    return std::abs(ratio->fast.value_or(ratio->median()).ratio - bound.baseline()->centre().ratio);
  });
  JudgedRatio decided = *after.back().ratio;
  if (decided.calibrated) {
    decided = decide_after(after, bound, before.front().run->facts);
    if (disturbed(before.front())) {
      decided.verdict = Verdict::inconclusive;
      decided.note =
          "measured while disturbed: before, " + join(before.front().scenario->disturbances);
    } else if (is_green(decided.verdict) && decided.margin > 2 * least_margin(decided, tolerance)) {
      decided.verdict = Verdict::inconclusive;
      decided.note = "the runs before vary by more than twice the tolerance";
    }
  }
  // The threshold files have judged each run after already, and a comparison lifts none of that.
  for (const Sighting& seen : after) {
    if (needs_attention(seen.ratio->verdict) && outweighs(seen.ratio->verdict, decided.verdict))
      decided = *seen.ratio;
  }
  if (tolerance.must_catch) require_sharpness(decided, *tolerance.must_catch);
  return {first.name, first.size, *typical, std::move(decided), bound};
}

// Whether the scenario broke, or did not have the GPU to itself where it had to.
bool stopped(const JudgedScenario& scenario) {
  return scenario.verdict == Verdict::error ||
         (scenario.verdict == Verdict::inconclusive && !scenario.reason.empty());
}

void add_problem(Comparison& comparison, Problem problem) {
  if (std::ranges::count(comparison.problems, problem.text, &Problem::text) == 0) {
    comparison.problems.push_back(std::move(problem));
  }
}

void add_stopped(const JudgedRun& run, const JudgedScenario& scenario, Comparison& comparison) {
  const auto ratio = std::ranges::find(scenario.ratios, Verdict::error, &JudgedRatio::verdict);
  add_problem(comparison,
              {scenario.verdict,
               fmt::format("{}: {}: {}", run.path.string(), scenario.name,
                           ratio == scenario.ratios.end() ? scenario.reason : ratio->note)});
}

// A scenario that was stopped in one run before still has a baseline if another run measured it.
void add_stopped_before(const Side& before, Comparison& comparison) {
  std::set<std::string> measured;
  for (const JudgedRun* run : before) {
    for (const auto& scenario : run->scenarios) {
      if (!stopped(scenario) && scenario.verdict != Verdict::skipped)
        measured.insert(scenario.name);
    }
  }
  for (const JudgedRun* run : before) {
    for (const auto& scenario : run->scenarios) {
      if (!stopped(scenario)) continue;
      if (measured.contains(scenario.name)) {
        add_once(comparison.notes,
                 scenario.name + ": runs before that did not complete it are left out");
      } else {
        add_stopped(*run, scenario, comparison);
      }
    }
  }
}

// A ratio that only the runs after have has no baseline, but the threshold files have judged it.
void add_unpaired(const std::vector<Sightings>& unpaired, const std::string& prefix,
                  Comparison& comparison) {
  std::vector<std::string> ids;
  for (const Sightings& after : unpaired) {
    add_once(ids, after.front().ratio->id);
    for (const auto& [run, scenario, ratio] : after) {
      if (needs_attention(ratio->verdict)) {
        add_problem(comparison, {ratio->verdict, explain(*ratio), ratio->id});
      }
    }
  }
  if (!ids.empty())
    comparison.notes.push_back(prefix + "no baseline, so not compared: " + join(ids));
}

// Compares the runs of one machine, or of machines that stand for each other.
void compare_pair(const Side& before, const Side& after, const Tolerance& tolerance, bool strict,
                  const std::string& machine, Comparison& comparison) {
  const std::string prefix = machine.empty() ? "" : machine + ": ";
  ThresholdFile calibration = empty_calibration(*before.back(), "");
  auto now = sightings_in(after);
  std::vector<std::string> gone;
  for (const Sightings& then : sightings_in(before)) {
    const auto& [run, scenario, ratio] = then.front();
    calibration.bounds.push_back(calibrated_bound(*scenario, {ratio}, tolerance));
    const auto match = std::ranges::find_if(
        now, [&, id = ratio->id, size = scenario->size](const Sightings& other) {
          return other[0].ratio->id == id && same_size(other[0].scenario->size, size);
        });
    // No older run answers for what the newest lacks.
    if ((match == now.end() || match->back().run != after.back()) &&
        after.back()->bounds.waiver(ratio->id) == nullptr) {
      add_once(gone, ratio->id);
    }
    if (match == now.end()) continue;
    if (match->front().scenario->revision != scenario->revision) {
      add_once(comparison.notes, scenario->name + " was revised, so it is not compared");
    } else {
      ComparedRatio& pair = comparison.ratios.emplace_back(
          compare_ratio(baseline_of(then, comparison.notes), *match, tolerance));
      pair.machine = machine;
      if (pair.after.verdict == Verdict::pass && pair.after.estimate.interval &&
          !pair.after.note.empty())
        comparison.notes.push_back(prefix + ratio->id + ": " + pair.after.note);
      now.erase(match);
    }
  }
  add_stopped_before(before, comparison);
  for (const JudgedRun* run : after) {
    for (const auto& [ids, problem] : lost_capabilities(calibration, *run, false)) {
      add_problem(comparison, {problem.verdict, prefix + problem.text});
      for (const auto& id : ids) std::erase(gone, id);
    }
    for (const auto& scenario : run->scenarios) {
      for (const Bound& bound : calibration.bounds) {
        if (stopped(scenario) && bound.baseline()->scenario == scenario.name)
          std::erase(gone, bound.id);
      }
    }
  }
  if (!gone.empty())
    add_shortfall(comparison, prefix + "measured before and not after: " + join(gone), strict);
  add_unpaired(now, prefix, comparison);
}

std::map<std::string, Side> by_gpu(const Side& runs) {
  std::map<std::string, Side> sides;
  for (const JudgedRun* run : runs) sides[value_of(run->facts, fact::gpu_uuid)].push_back(run);
  return sides;
}

std::string machine_name(const JudgedRun& run) {
  // The first eight digits of a UUID tell a machine's GPUs apart.
  return fmt::format("{} ({})", value_of(run.facts, fact::host),
                     value_of(run.facts, fact::gpu_uuid).substr(0, 12));
}

// Each GPU after is judged by itself, so that healthy ones cannot outvote it. One that has no runs
// of its own before is held to those of all the others.
void compare_machines(const Side& before, const Side& after, const Tolerance& tolerance,
                      bool strict, Comparison& comparison) {
  const auto earlier = by_gpu(before);
  const auto later = by_gpu(after);
  bool paired = false;
  for (const auto& [uuid, runs] : later) {
    paired |= earlier.contains(uuid);
    compare_pair(earlier.contains(uuid) ? earlier.at(uuid) : before, runs, tolerance, strict,
                 later.size() > 1 ? machine_name(*runs.back()) : "", comparison);
  }
  for (const auto& [uuid, runs] : earlier) {
    // A pool hands out another GPU each time, so none of its GPUs is ever missing.
    if (!paired || later.contains(uuid) || runs.back()->facts.contains(fact::machine)) continue;
    add_shortfall(comparison, machine_name(*runs.back()) + " has runs before and none after",
                  strict);
  }
}

Side in_order_of_date(const std::vector<JudgedRun>& runs) {
  Side side;
  for (const JudgedRun& run : runs) side.push_back(&run);
  std::ranges::stable_sort(side, {}, &JudgedRun::date);
  return side;
}

// Carries over the problems of the runs after, and what their verdicts rest on.
void add_runs_own(const std::vector<JudgedRun>& after, Comparison& comparison) {
  comparison.coverage.unjudged_groups = after.front().coverage.unjudged_groups;
  for (const JudgedRun& run : after) {
    for (const auto& scenario : run.scenarios) {
      if (stopped(scenario)) add_stopped(run, scenario, comparison);
    }
    for (const Problem& problem : run.problems) add_problem(comparison, problem);
    add_to_coverage(comparison.coverage, {}, run.bounds);
  }
}

std::string group_of(const std::string& name, const std::vector<JudgedRun>& runs) {
  for (const JudgedRun& run : runs) {
    const auto scenario = std::ranges::find(run.scenarios, name, &JudgedScenario::name);
    if (scenario != run.scenarios.end()) return scenario->group;
  }
  return "";
}

void check_pooled(const Side& runs) {
  for (const JudgedRun* run : runs) {
    auto differences = changes(runs.front()->facts, run->facts);
    std::erase_if(differences, [](const FactChange& change) {
      return change.key != fact::toolkit && change.key != fact::gpu_name;
    });
    if (!same_driver(runs.front()->facts, run->facts)) {
      differences.push_back(
          {fact::driver, driver_name(runs.front()->facts), driver_name(run->facts)});
    }
    if (differences.empty()) continue;
    const auto& [key, one, other] = differences.back();
    throw InputError(fmt::format("{} and {} are on one side, and differ in {} ({} and {})",
                                 runs.front()->path.string(), run->path.string(), key, one, other));
  }
}

}  // namespace

void check_sides(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after) {
  for (const auto* side : {&before, &after}) std::ranges::for_each(*side, check_ran_alone);
  const Side all_before = in_order_of_date(before);
  const auto earlier = by_gpu(all_before);
  for (const auto& [uuid, runs] : by_gpu(in_order_of_date(after))) {
    const Side& baseline = earlier.contains(uuid) ? earlier.at(uuid) : all_before;
    check_pooled(runs);
    check_pooled(baseline);
    if (runs.front()->simulated != baseline.front()->simulated) {
      throw InputError(fmt::format("of {} and {}, only one is simulated",
                                   baseline.front()->path.string(), runs.front()->path.string()));
    }
  }
}

void add_shortfall(Comparison& comparison, const std::string& text, bool strict) {
  if (!strict) {
    comparison.notes.push_back(text);
    return;
  }
  add_problem(comparison, {Verdict::fail, text});
  comparison.verdict = combined(comparison.verdict, Verdict::fail);
}

Comparison compare(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after,
                   const Tolerance& tolerance, bool strict) {
  Comparison comparison;
  comparison.before = before.at(0);
  comparison.after = after.at(0);
  comparison.runs_before = before.size();
  comparison.runs_after = after.size();
  comparison.simulated = std::ranges::any_of(before, &JudgedRun::simulated) ||
                         std::ranges::any_of(after, &JudgedRun::simulated);
  comparison.changes = changes(before[0].facts, after[0].facts);
  add_runs_own(after, comparison);
  compare_machines(in_order_of_date(before), in_order_of_date(after), tolerance, strict,
                   comparison);

  JudgedRun rejudged;
  rejudged.facts = after[0].facts;
  for (const ComparedRatio& pair : comparison.ratios) {
    comparison.verdict = combined(comparison.verdict, pair.after.verdict);
    JudgedScenario& alone = rejudged.scenarios.emplace_back();
    alone.group = group_of(pair.scenario, after);
    alone.ratios = {pair.after};
    add_to_coverage(comparison.coverage, alone.ratios, {});
    if (is_green(pair.after.verdict) || pair.after.verdict == Verdict::fail) {
      std::erase(comparison.coverage.unjudged_groups, alone.group);
    }
  }
  for (const auto& problem : comparison.problems)
    comparison.verdict = combined(comparison.verdict, problem.verdict);
  comparison.causes = diagnose(rejudged);
  if (before.size() < least_runs && !comparison.ratios.empty()) {
    comparison.notes.push_back(fmt::format(
        "with fewer than {} runs before, the margin is the tolerance alone, which noise "
        "often crosses; take {} runs a side",
        least_runs, usual_runs));
  }
  return comparison;
}

}  // namespace umgate
