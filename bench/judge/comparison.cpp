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

// Removes the runs in which this arm was so much slower than in most that it would count as a loss.
std::size_t remove_slow(Sightings& runs, JudgedArm Measurement::*arm) {
  const auto seconds = [&](const Sighting& seen) { return (seen.ratio->*arm).seconds.value; };
  std::vector<double> times;
  std::ranges::transform(runs, std::back_inserter(times), seconds);
  std::ranges::sort(times);
  const JudgedRatio& ratio = *runs.front().ratio;
  const double limit = times[(times.size() - 1) / 2] * berth_of(ratio, (ratio.*arm).part);
  return std::erase_if(runs, [&](const Sighting& seen) { return seconds(seen) > limit; });
}

// A run that was disturbed, or that already had the loss, makes the baseline slow and its margin
// wide, so that a real loss would fit inside. Such runs are left out unless there is no other.
Sightings baseline_of(Sightings before, std::vector<std::string>& notes) {
  const std::string scenario = before.front().scenario->name;
  if (!std::ranges::all_of(before, disturbed) && std::erase_if(before, disturbed) > 0) {
    add_once(notes, scenario + ": disturbed runs before are left out");
  }
  for (const auto arm : {&Measurement::numerator, &Measurement::denominator}) {
    if (remove_slow(before, arm) > 0) {
      add_once(notes, scenario + ": runs before that were much slower than the rest are left out");
    }
  }
  return before;
}

// Decides the runs after by `bound`, as if they were the processes of one run.
JudgedRatio decide_after(const Sightings& before, const Sightings& after, const Bound& bound) {
  std::vector<Observation> observations;
  for (const auto& [run, scenario, ratio] : after) {
    if (ratio->processes.empty()) observations.push_back({*ratio, &run->facts});
    for (const Measurement& seen : ratio->processes) observations.push_back({seen, &run->facts});
  }
  JudgedRatio fresh = *after.back().ratio;
  fresh.bound.reset();
  fresh.loss.reset();
  fresh.note.clear();
  std::vector<Criterion> criteria;
  if (fresh.calibrated) criteria.push_back({bound, &before.front().run->facts});
  JudgedRatio decided = decide(std::move(fresh), std::move(observations), criteria,
                               after.size() > 1 || after.back().scenario->patient);
  if (disturbed(before.front()) && decided.calibrated) {
    decided.verdict = Verdict::inconclusive;
    decided.outvoted = false;
    decided.note =
        "measured while disturbed: before, " + join(before.front().scenario->disturbances);
  }
  return decided;
}

// Whether a failure is of a size that unchanged runs on a shared host often differ by. A gate would
// wait and see, which a comparison cannot. A tolerance that the user gave stands as it is.
bool is_within_host_noise(const Sightings& before, const Sightings& after,
                          const JudgedRatio& decided, const Tolerance& tolerance) {
  if (decided.verdict != Verdict::fail || tolerance.least || !decided.fast || !decided.loss ||
      passing_slowdown(decided, decided.slow_arm()->part) == 1) {
    return false;
  }
  const Tolerance noisy{promised_loss, 2 * tolerance.host};
  const Bound wider = calibrated_bound(*before.front().scenario, {before.front().ratio}, noisy);
  return decide_after(before, after, wider).verdict != Verdict::fail;
}

ComparedRatio compare_ratio(const Sightings& before, const Sightings& after,
                            const Tolerance& tolerance) {
  std::vector<const JudgedRatio*> baseline;
  std::ranges::transform(before, std::back_inserter(baseline), &Sighting::ratio);
  const JudgedScenario& first = *before.front().scenario;
  const Bound bound = calibrated_bound(first, baseline, tolerance);
  const JudgedRatio* typical = *std::ranges::min_element(baseline, {}, [&](auto* ratio) {
    return std::abs(ratio->estimate.value - bound.baseline()->median.ratio);
  });
  JudgedRatio decided = decide_after(before, after, bound);
  // A few runs that disagree give a margin so wide that almost anything fits inside.
  const Tolerance widest{std::max(tolerance.least.value_or(0), largest_excused_loss),
                         tolerance.host};
  if (is_green(decided.verdict) &&
      decide_after(before, after, calibrated_bound(first, {typical}, widest)).verdict ==
          Verdict::fail) {
    decided.verdict = Verdict::inconclusive;
    decided.outvoted = false;
    decided.note = "much slower than is typical of the runs before, which vary too much to be sure";
  }
  if (before.size() < least_runs && is_within_host_noise(before, after, decided, tolerance)) {
    decided.verdict = Verdict::inconclusive;
    decided.note = "a busy host slows this as much, and there are too few runs before to tell";
  }
  // The threshold files have judged each run after already, and a comparison lifts none of that.
  for (const Sighting& seen : after) {
    if (!is_green(decided.verdict) || !is_green(seen.ratio->verdict)) {
      if (outweighs(seen.ratio->verdict, decided.verdict)) decided = *seen.ratio;
    }
  }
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
    if (match == now.end()) {
      if (after.back()->bounds.waiver(ratio->id) == nullptr) add_once(gone, ratio->id);
    } else if (match->front().scenario->revision != scenario->revision) {
      add_once(comparison.notes, scenario->name + " was revised, so it is not compared");
    } else {
      ComparedRatio& pair = comparison.ratios.emplace_back(
          compare_ratio(baseline_of(then, comparison.notes), *match, tolerance));
      pair.machine = machine;
      if (pair.after.outvoted)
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
    for (const auto& [key, one, other] : changes(runs.front()->facts, run->facts)) {
      if (key != fact::driver && key != fact::toolkit && key != fact::gpu_name) continue;
      throw InputError(fmt::format("{} and {} are on one side, and differ in {} ({} and {})",
                                   runs.front()->path.string(), run->path.string(), key, one,
                                   other));
    }
  }
}

}  // namespace

void check_sides(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after) {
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
