#include "cli/calibration_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "cli/console.hpp"
#include "judge/calibration.hpp"
#include "judge/drift.hpp"
#include "judge/machines.hpp"
#include "results/kept_verdict.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

bool measured_a_ratio(const JudgedRun& run) {
  return std::ranges::any_of(run.scenarios, [](const JudgedScenario& scenario) {
    return std::ranges::any_of(scenario.ratios, &JudgedRatio::measured);
  });
}

bool did_same_work(const JudgedRun& run, const JudgedRun& newest) {
  return std::ranges::all_of(run.scenarios, [&](const JudgedScenario& scenario) {
    const auto now = std::ranges::find(newest.scenarios, scenario.name, &JudgedScenario::name);
    return now == newest.scenarios.end() || (now->revision == scenario.revision &&
                                             (!now->sized || same_size(now->size, scenario.size)));
  });
}

bool was_not_green(const JudgedRun& run) {
  const auto kept = read_kept_verdict(run.path);
  const auto verdict = kept ? verdict_named(kept->verdict) : std::nullopt;
  return verdict && needs_attention(*verdict);
}

}  // namespace

std::vector<JudgedRun> present_runs(std::vector<JudgedRun> runs) {
  std::vector<JudgedRun> newest;
  for (const Machine& machine : histories_of(runs)) {
    newest.push_back(std::move(runs[machine.places.back()]));
  }
  return newest;
}

std::vector<JudgedRun> calibrating_runs(std::vector<JudgedRun> history, const fs::path& path,
                                        const std::optional<ThresholdFile>& old) {
  std::ranges::stable_sort(history, std::greater(), &JudgedRun::date);
  const auto leave_out = [&](const char* why, const auto& test) {
    if (std::ranges::all_of(history, test)) return;
    const std::size_t count = std::erase_if(history, test);
    if (count > 0)
      warn(fmt::format("{}: left out {}: {}", path.string(), counted(count, "run"), why));
  };
  leave_out("measured nothing", [](auto& run) { return !measured_a_ratio(run); });
  leave_out("of another GPU",
            [&](auto& run) { return old && !calibration_fits(*old, run.facts, run.simulated); });
  const JudgedRun newest = history.front();
  leave_out("of an earlier driver or toolkit", [&](auto& run) {
    return !same_driver(run.facts, newest.facts) ||
           value_of(run.facts, fact::toolkit) != value_of(newest.facts, fact::toolkit);
  });
  leave_out("of another size or revision", [&](auto& run) { return !did_same_work(run, newest); });
  leave_out("disturbed, or outside a limit", [](auto& run) { return unfit(run).has_value(); });
  leave_out("from before an accepted loss or a gain",
            [&](auto& run) { return old && is_of_former_level(run, *old); });
  leave_out("not green when made", was_not_green);
  // An old file would refuse a loss that nobody accepted. A new one knows of none.
  if (!old && was_not_green(history.front())) {
    warn(fmt::format("warning: {}: no run was green when made, so their loss becomes the baseline",
                     path.string()));
  }
  return history;
}

}  // namespace umgate
