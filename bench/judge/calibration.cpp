#include "judge/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <umgate/error.hpp>

#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

using Seen = std::vector<const JudgedRatio*>;

// Each run's level of one ratio.
struct Levels {
  std::vector<double> ratios;
  std::vector<double> numerators;
  std::vector<double> denominators;

  Levels(const Seen& seen, bool fast) {
    for (const JudgedRatio* ratio : seen) {
      const Level level = fast ? ratio->fast.value() : ratio->median();
      ratios.push_back(level.ratio);
      numerators.push_back(level.numerator);
      denominators.push_back(level.denominator);
    }
  }

  [[nodiscard]] Level typical() const {
    return {median(ratios), median(numerators), median(denominators)};
  }
};

bool have_fast_tenth(const Seen& seen) {
  return std::ranges::all_of(seen,
                             [](const JudgedRatio* ratio) { return ratio->fast.has_value(); });
}

// Whether a later run can wait out a slow spell of this arm, so that no margin need hold one.
bool can_wait(const JudgedRatio& ratio, const JudgedArm& arm) {
  return ratio.fast && pace_of(ratio, arm.part).passing > 1;
}

// The factor by which a later run may differ from these. Where it can wait, it only has to do as
// well as most of these did. Otherwise the very next run has to fit.
double spread_of(const std::vector<double>& values, bool waits) {
  if (values.size() < least_runs) return 1;
  if (!waits) return prediction_factor(values);
  // Twice the median deviation, which up to half of the runs can lie in a slow spell without
  // moving.
  const double centre = median(values);
  std::vector<double> deviations;
  deviations.reserve(values.size());
  for (const double value : values) deviations.push_back(std::max(value / centre, centre / value));
  return std::min(std::pow(median(deviations), 2), 2.0);
}

// A run that already had a large loss would make the margin so wide that the loss fits inside.
void drop_slow_runs(Seen& seen, bool numerator) {
  const auto seconds = [&](const JudgedRatio* run) { return run->arm(numerator).seconds.value; };
  std::ranges::stable_sort(seen, {}, seconds);
  const JudgedRatio* typical = seen[(seen.size() - 1) / 2];
  const double most = seconds(typical) * pace_of(*typical, typical->arm(numerator).part).together;
  std::erase_if(seen, [&](const JudgedRatio* run) { return seconds(run) > most; });
}

// The mean share of stalls in the arm that has more of them, among those that should have none.
double usual_stalls(const Seen& seen) {
  double most = 0;
  for (const bool numerator : {true, false}) {
    if (!pace_of(*seen.front(), seen.front()->arm(numerator).part).never_stalls) continue;
    double sum = 0;
    for (const JudgedRatio* run : seen) sum += run->arm(numerator).stalls;
    most = std::max(most, sum / static_cast<double>(seen.size()));
  }
  return most;
}

// Each ratio that a calibration bounds, in the order of the first run that has it.
std::vector<std::pair<const JudgedScenario*, Seen>> by_ratio(const std::vector<JudgedRun>& runs) {
  std::vector<std::pair<const JudgedScenario*, Seen>> ratios;
  std::map<std::string, std::size_t> places;
  for (const auto& run : runs) {
    for (const auto& scenario : run.scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (!ratio.measured() || !ratio.calibrated) continue;
        const auto [place, added] = places.try_emplace(ratio.id, ratios.size());
        if (added) ratios.emplace_back(&scenario, Seen());
        auto& [first, seen] = ratios[place->second];
        if (first->revision != scenario.revision) {
          throw InputError(fmt::format("{}: the runs are of different revisions of {}",
                                       run.path.string(), scenario.name));
        }
        seen.push_back(&ratio);
      }
    }
  }
  return ratios;
}

std::optional<std::size_t> only_size(const std::vector<JudgedRun>& runs) {
  std::optional<std::size_t> size;
  for (const auto& run : runs) {
    for (const auto& scenario : run.scenarios) {
      if (!scenario.sized || std::ranges::none_of(scenario.ratios, &JudgedRatio::measured))
        continue;
      if (!size) size = scenario.size;
      if (same_size(*size, scenario.size)) continue;
      throw InputError(fmt::format("{}: a calibration holds for one size, not {} and {}",
                                   run.path.string(), size_text(*size), size_text(scenario.size)));
    }
  }
  return size;
}

void check_alike(const JudgedRun& first, const JudgedRun& other) {
  const bool pool = first.facts.contains(fact::machine);
  for (const std::string_view key :
       {fact::gpu_name, fact::machine, pool ? fact::gpu_name : fact::gpu_uuid, fact::driver,
        fact::toolkit}) {
    const auto read = [&](const JudgedRun& run) {
      return key == fact::driver ? driver_name(run.facts) : value_of(run.facts, key);
    };
    if (key == fact::driver ? same_driver(first.facts, other.facts) : read(first) == read(other))
      continue;
    throw InputError(
        fmt::format("{} and {} differ in {} ('{}' and '{}'); a calibration is of one driver and "
                    "toolkit, on one GPU or on one model in a pool named by --machine",
                    first.path.string(), other.path.string(), key, read(first), read(other)));
  }
  if (first.simulated != other.simulated) {
    throw InputError(fmt::format("of {} and {}, only one is simulated", first.path.string(),
                                 other.path.string()));
  }
}

[[noreturn]] void refuse_unmeasured(const JudgedRun& run) {
  std::vector<std::string> reasons;
  for (const auto& scenario : run.scenarios) {
    if (!scenario.reason.empty()) add_once(reasons, scenario.reason);
  }
  std::string text = run.path.string() + ": it measured no ratio that a calibration could bound";
  for (const auto& reason : reasons) text += "\n  skipped: " + reason;
  throw InputError("nothing to calibrate: " + text);
}

}  // namespace

std::optional<Problem> unfit(const JudgedRun& run) {
  std::vector<Problem> problems;
  for (const auto& scenario : run.scenarios) {
    if (!scenario.disturbances.empty() && !is_red(scenario.verdict)) {
      problems.push_back({Verdict::inconclusive,
                          scenario.name + " was disturbed: " + join(scenario.disturbances)});
    } else if (needs_attention(scenario.verdict)) {
      const auto ratio =
          std::ranges::find(scenario.ratios, scenario.verdict, &JudgedRatio::verdict);
      const bool of_ratio = ratio != scenario.ratios.end();
      problems.push_back(
          {scenario.verdict,
           fmt::format("{} did not pass ({}): {}", scenario.name, name_of(scenario.verdict),
                       of_ratio ? explain(*ratio) : scenario.reason),
           of_ratio ? ratio->id : ""});
    }
  }
  problems.insert(problems.end(), run.problems.begin(), run.problems.end());
  if (problems.empty()) return std::nullopt;
  // The gravest one, so that a refusal has the exit code that the run itself has.
  Problem gravest = std::ranges::min(problems, GravestFirst(), &Problem::verdict);
  gravest.text = run.path.string() + ": " + gravest.text;
  return gravest;
}

void check_ran_alone(const JudgedRun& run) {
  if (!run.facts.contains(fact::against)) return;
  throw InputError(run.path.string() +
                   ": was made with --against, so it is held only against its other side; "
                   "'umgate check' repeats that verdict");
}

Bound calibrated_bound(const JudgedScenario& scenario, std::vector<const JudgedRatio*> seen,
                       const Tolerance& tolerance) {
  for (const bool numerator : {true, false}) drop_slow_runs(seen, numerator);
  const JudgedRatio& ratio = *seen.front();
  const bool fast = have_fast_tenth(seen);
  const bool top_waits = can_wait(ratio, ratio.numerator);
  const bool bottom_waits = can_wait(ratio, ratio.denominator);
  const Levels levels(seen, fast);
  std::vector<double> latencies;
  for (const JudgedRatio* run : seen) {
    if (run->memory_latency > 0) latencies.push_back(run->memory_latency);
  }
  Baseline baseline{scenario.name,
                    scenario.revision,
                    Levels(seen, false).typical(),
                    std::nullopt,
                    spread_of(levels.numerators, top_waits),
                    spread_of(levels.denominators, bottom_waits),
                    latencies.empty() ? 0 : median(latencies)};
  double factor = 1 + least_margin(ratio, tolerance);
  // The CPU's speed wanders widely but soon comes back, so waiting serves better than a margin.
  if (!fast || ratio.host_scale == 0)
    factor = std::max(factor, spread_of(levels.ratios, top_waits || bottom_waits));
  if (fast) {
    baseline.fast = levels.typical();
    baseline.reached = {std::ranges::min(levels.ratios), std::ranges::max(levels.ratios)};
    baseline.stalls = usual_stalls(seen);
    // Nothing waits for an arm on the GPU, so all of its variation has to fit.
    factor = std::max({factor, top_waits ? 1 : baseline.numerator_spread,
                       bottom_waits ? 1 : baseline.denominator_spread});
  }
  return {ratio.id, Calibrated{range_around(baseline.centre().ratio, factor), baseline},
          ratio.entries, scenario.size};
}

std::vector<std::string> unsteady_ratios(const std::vector<JudgedRun>& runs,
                                         const Tolerance& tolerance) {
  std::vector<std::string> unsteady;
  for (const auto& [scenario, seen] : by_ratio(runs)) {
    const JudgedRatio& ratio = *seen.front();
    // The link is the one thing that has a level to return to. The CPU's own work only wanders.
    if (seen.size() < least_runs || !have_fast_tenth(seen) || ratio.numerator.part != Part::link ||
        can_wait(ratio, ratio.denominator)) {
      continue;
    }
    auto times = Levels(seen, true).numerators;
    std::ranges::sort(times);
    // The second fastest, since one lucky run is no level.
    if (median(times) > times[1] * (1 + least_margin(ratio, tolerance)))
      unsteady.push_back(ratio.id);
  }
  return unsteady;
}

std::string loose_margins(const std::vector<JudgedRun>& runs, const std::vector<Bound>& bounds,
                          const Tolerance& tolerance) {
  std::vector<std::string> loose;
  for (const auto& [scenario, seen] : by_ratio(runs)) {
    const auto bound = std::ranges::find(bounds, seen.front()->id, &Bound::id);
    if (bound == bounds.end() || !bound->is<Calibrated>()) continue;
    const double margin = margin_factor(*bound) - 1;
    if (is_wide(*seen.front(), margin, tolerance))
      loose.push_back(fmt::format("{} ({:.0f}%)", bound->id, 100 * margin));
  }
  if (loose.empty()) return "";
  return "the runs varied so much that a loss under these margins passes: " + join(loose) +
         "; more runs or a quieter host would narrow them";
}

ThresholdFile empty_calibration(const JudgedRun& run, const std::string& date) {
  ThresholdFile file;
  const std::string machine = value_of(run.facts, fact::machine);
  file.calibration = {machine.empty() ? value_of(run.facts, fact::gpu_uuid) : "",
                      machine,
                      date,
                      1,
                      default_tolerance,
                      run.simulated,
                      run.facts};
  if (run.facts.contains(fact::gpu_name)) file.gpus = {run.facts.at(fact::gpu_name)};
  return file;
}

ThresholdFile calibrate(const std::vector<JudgedRun>& runs, const Tolerance& tolerance,
                        const std::string& date, std::size_t size_otherwise) {
  ThresholdFile file = empty_calibration(runs.at(0), date);
  Calibration& calibration = file.calibration.value();
  for (const auto& run : runs) {
    check_ran_alone(run);
    check_alike(runs.front(), run);
    merge(calibration.facts, run.facts);
  }
  file.size = only_size(runs).value_or(size_otherwise);
  calibration.runs = runs.size();
  calibration.tolerance = tolerance.least.value_or(default_tolerance);
  for (const auto& [scenario, seen] : by_ratio(runs)) {
    Bound& bound = file.bounds.emplace_back(calibrated_bound(*scenario, seen, tolerance));
    std::get<Calibrated>(bound.kind).baseline.date = date;
    calibration.runs = std::min(calibration.runs, seen.size());
  }
  if (file.bounds.empty()) refuse_unmeasured(runs.front());
  return file;
}

}  // namespace umgate
