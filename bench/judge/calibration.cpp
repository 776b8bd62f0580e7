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

template <typename Value>
std::vector<double> values_of(const Seen& seen, Value value) {
  std::vector<double> values;
  values.reserve(seen.size());
  for (const JudgedRatio* ratio : seen) values.push_back(value(*ratio));
  return values;
}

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

// Whether a later run can wait out a slow spell of this ratio, so that its margin need not hold
// one.
bool can_wait(const Seen& seen) {
  const JudgedRatio& ratio = *seen.front();
  return have_fast_tenth(seen) && (passing_slowdown(ratio, ratio.numerator.part) > 1 ||
                                   passing_slowdown(ratio, ratio.denominator.part) > 1);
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

// Of more runs than usual, the fastest show the machine. The rest were taken to wait out a spell.
Seen fastest_of(Seen seen) {
  if (!can_wait(seen) || seen.size() <= usual_runs) return seen;
  std::ranges::stable_sort(
      seen, {}, [](auto* ratio) { return ratio->fast->numerator * ratio->fast->denominator; });
  seen.resize(std::max(usual_runs, seen.size() / 2));
  return seen;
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

void check_alike(const JudgedRun& first, const JudgedRun& other) {
  const bool pool = first.facts.contains(fact::machine);
  for (const char* key : {fact::gpu_name, fact::machine, pool ? fact::gpu_name : fact::gpu_uuid,
                          fact::driver, fact::toolkit}) {
    if (value_of(first.facts, key) == value_of(other.facts, key)) continue;
    throw InputError(
        fmt::format("{} and {} differ in {} ('{}' and '{}'); a calibration is of one driver and "
                    "toolkit, on one "
                    "GPU or on one model in a pool named by --machine",
                    first.path.string(), other.path.string(), key, value_of(first.facts, key),
                    value_of(other.facts, key)));
  }
  if (first.simulated != other.simulated) {
    throw InputError(fmt::format("of {} and {}, only one is simulated", first.path.string(),
                                 other.path.string()));
  }
}

Bound calibrated_bound(const JudgedScenario& scenario, const std::vector<const JudgedRatio*>& seen,
                       const Tolerance& tolerance, bool later_runs_wait) {
  const bool waits = later_runs_wait && can_wait(seen);
  const Seen best = waits ? fastest_of(seen) : seen;
  const JudgedRatio& ratio = *best.front();
  const bool fast = have_fast_tenth(best);
  const Levels levels(best, fast);
  const auto arm_spread = [&](const std::vector<double>& times, Part part) {
    return spread_of(times, waits && passing_slowdown(ratio, part) > 1);
  };
  auto latencies = values_of(best, [](auto& one) { return one.memory_latency; });
  std::erase(latencies, 0);
  Baseline baseline{scenario.name,
                    scenario.revision,
                    Levels(best, false).typical(),
                    fast ? std::optional(levels.typical()) : std::nullopt,
                    arm_spread(levels.numerators, ratio.numerator.part),
                    arm_spread(levels.denominators, ratio.denominator.part),
                    latencies.empty() ? 0 : median(latencies)};
  if (waits) baseline.reached = {std::ranges::min(levels.ratios), std::ranges::max(levels.ratios)};
  double factor = 1 + least_margin(ratio, tolerance);
  // The CPU's speed wanders widely but soon comes back, so waiting serves better than a margin.
  if (!waits || ratio.host_scale == 0) factor = std::max(factor, spread_of(levels.ratios, waits));
  // Nothing waits for an arm on the GPU, so all of its variation has to fit.
  if (fast && passing_slowdown(ratio, ratio.numerator.part) == 1)
    factor = std::max(factor, baseline.numerator_spread);
  if (fast && passing_slowdown(ratio, ratio.denominator.part) == 1)
    factor = std::max(factor, baseline.denominator_spread);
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
        passing_slowdown(ratio, ratio.denominator.part) > 1) {
      continue;
    }
    auto times = Levels(fastest_of(seen), true).numerators;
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
    check_alike(runs.front(), run);
    merge(calibration.facts, run.facts);
  }
  file.size = only_size(runs).value_or(size_otherwise);
  calibration.runs = runs.size();
  calibration.tolerance = tolerance.least.value_or(default_tolerance);
  for (const auto& [scenario, seen] : by_ratio(runs)) {
    Bound& bound = file.bounds.emplace_back(calibrated_bound(*scenario, seen, tolerance, true));
    std::get<Calibrated>(bound.kind).baseline.date = date;
    calibration.runs = std::min(calibration.runs, seen.size());
  }
  if (file.bounds.empty()) refuse_unmeasured(runs.front());
  return file;
}

}  // namespace umgate
