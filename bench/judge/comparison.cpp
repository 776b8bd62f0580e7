#include "judge/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/attempt.hpp"
#include "judge/busy_host.hpp"
#include "judge/calibration.hpp"
#include "judge/decision.hpp"
#include "judge/diagnosis.hpp"
#include "judge/findings.hpp"
#include "judge/words.hpp"

namespace umgate {
namespace {

struct Seen {
  const JudgedScenario* scenario;
  const JudgedRatio* ratio;
};

// A side's measurements, grouped by ratio and size, in the order of the first run that has each.
std::vector<std::vector<Seen>> by_ratio(const std::vector<JudgedRun>& runs) {
  std::vector<std::vector<Seen>> groups;
  std::map<std::pair<std::string, std::size_t>, std::size_t> places;
  for (const auto& run : runs) {
    for (const auto& scenario : run.scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (!ratio.measured()) continue;
        const auto [place, added] = places.try_emplace({ratio.id, scenario.size}, groups.size());
        if (added) groups.emplace_back();
        groups[place->second].push_back({&scenario, &ratio});
      }
    }
  }
  return groups;
}

bool disturbed(const Seen& seen) { return !seen.scenario->disturbances.empty(); }

// A disturbed baseline is slow and its margin wide, so that a real loss would fit inside. Such runs
// are left out, as `calibrate` refuses them, unless there is no other to show.
std::vector<Seen> baseline_of(std::vector<Seen> before, std::vector<std::string>& notes) {
  if (!std::ranges::all_of(before, disturbed) && std::erase_if(before, disturbed) > 0) {
    add_once(notes, before.front().scenario->name + ": disturbed runs before are left out");
  }
  return before;
}

ComparedRatio compare_ratio(const std::vector<Seen>& before, const std::vector<Seen>& after,
                            Tolerance tolerance, bool same_host) {
  std::vector<const JudgedRatio*> baseline;
  std::ranges::transform(before, std::back_inserter(baseline), &Seen::ratio);
  const JudgedScenario& first = *before.front().scenario;
  const Bound bound = calibrated_bound(first, baseline, tolerance);
  std::vector<Observation> observations;
  for (const auto& [scenario, ratio] : after) {
    observations.push_back({*ratio, scenario->disturbances, same_host});
    observations.back().ratio.bound = bound;
  }
  JudgedRatio decided = decide(std::move(observations));
  if (disturbed(before.front())) {
    decided.verdict = Verdict::inconclusive;
    decided.outvoted = false;
    decided.note = "measured while disturbed: before, " + join(first.disturbances);
  }
  const JudgedRatio* typical = *std::ranges::min_element(baseline, {}, [&](auto* ratio) {
    return std::abs(ratio->estimate.value - bound.baseline.value().value);
  });
  return {first.name, first.size, *typical, std::move(decided), bound};
}

// Whether it broke, or did not have the GPU to itself where it had to. What other bounds than the
// comparison's made of its ratios does not count.
bool stopped(const JudgedScenario& scenario) {
  return scenario.verdict == Verdict::error ||
         (scenario.verdict == Verdict::inconclusive && !scenario.reason.empty());
}

bool stopped(const std::vector<JudgedRun>& runs, const std::string& name) {
  return std::ranges::any_of(runs, [&](const JudgedRun& run) {
    return std::ranges::any_of(run.scenarios, [&](const JudgedScenario& scenario) {
      return scenario.name == name && stopped(scenario);
    });
  });
}

void add_stopped(const std::vector<JudgedRun>& runs, std::vector<Finding>& findings) {
  for (const auto& run : runs) {
    for (const auto& scenario : run.scenarios) {
      if (!stopped(scenario)) continue;
      const auto ratio = std::ranges::find(scenario.ratios, Verdict::error, &JudgedRatio::verdict);
      findings.push_back(
          {scenario.verdict,
           fmt::format("{}: {}: {}", run.path.string(), scenario.name,
                       ratio == scenario.ratios.end() ? scenario.reason : ratio->note)});
    }
  }
}

void note_margins(const std::vector<JudgedRun>& before, Tolerance tolerance,
                  Comparison& comparison) {
  std::vector<Bound> margins;
  std::ranges::transform(comparison.ratios, std::back_inserter(margins), &ComparedRatio::margin);
  add_once(comparison.notes, loose_margins(before, margins, tolerance));
  if (before.size() >= least_runs) return;
  comparison.notes.push_back(
      fmt::format("with fewer than {} runs before, the margin is the tolerance alone, which noise "
                  "often crosses; take {} runs a side",
                  least_runs, usual_runs));
}

}  // namespace

Comparison compare(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after,
                   Tolerance tolerance, bool strict) {
  Comparison comparison;
  comparison.before = before.at(0);
  comparison.after = after.at(0);
  comparison.runs_before = before.size();
  comparison.runs_after = after.size();
  comparison.simulated = std::ranges::any_of(before, &JudgedRun::simulated) ||
                         std::ranges::any_of(after, &JudgedRun::simulated);
  comparison.changes = changes(before[0].facts, after[0].facts);
  comparison.findings = lost_capabilities(before[0].facts, after[0].facts);
  add_stopped(before, comparison.findings);
  add_stopped(after, comparison.findings);

  JudgedRun rejudged;
  rejudged.facts = after[0].facts;
  JudgedScenario& all = rejudged.scenarios.emplace_back();
  std::vector<std::string> gone;
  const bool same_host = same_host_setup(before[0].facts, after[0].facts);
  const auto now = by_ratio(after);
  for (const auto& then : by_ratio(before)) {
    const auto match = std::ranges::find_if(now, [&](const std::vector<Seen>& other) {
      return other[0].ratio->id == then[0].ratio->id &&
             same_size(other[0].scenario->size, then[0].scenario->size);
    });
    if (match == now.end()) {
      if (!stopped(after, then[0].scenario->name)) add_once(gone, then[0].ratio->id);
    } else if (match->front().scenario->revision != then[0].scenario->revision) {
      add_once(comparison.notes, then[0].scenario->name + " was revised, so it is not compared");
    } else {
      comparison.ratios.push_back(
          compare_ratio(baseline_of(then, comparison.notes), *match, tolerance, same_host));
      const JudgedRatio& ratio = all.ratios.emplace_back(comparison.ratios.back().after);
      if (ratio.outvoted) comparison.notes.push_back(ratio.id + ": " + ratio.note);
    }
  }
  if (!gone.empty()) {
    std::string text = "measured before and not after: " + join(gone);
    if (strict) {
      comparison.findings.push_back({Verdict::fail, std::move(text)});
    } else {
      comparison.notes.push_back(std::move(text));
    }
  }
  note_margins(before, tolerance, comparison);
  if (!all.ratios.empty()) conclude(all);
  comparison.verdict = all.verdict;
  for (const auto& finding : comparison.findings) {
    comparison.verdict = std::max(comparison.verdict, finding.verdict);
  }
  comparison.causes = diagnose(rejudged);
  return comparison;
}

}  // namespace umgate
