#include "judge/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <umgate/error.hpp>

#include "judge/attempt.hpp"
#include "judge/words.hpp"

namespace umgate {
namespace {

// The loss that people calibrate in order to catch.
constexpr double promised_loss = 0.10;

void check_alike(const JudgedRun& first, const JudgedRun& other) {
  const bool pool = first.facts.contains(fact::machine);
  for (const char* key : {fact::gpu_name, fact::machine, pool ? fact::gpu_name : fact::gpu_uuid}) {
    if (value_of(first.facts, key) == value_of(other.facts, key)) continue;
    throw InputError(fmt::format(
        "{} and {} differ in {} ('{}' and '{}'); a calibration is of one GPU, or of one "
        "model in a pool named by --machine",
        first.path.string(), other.path.string(), key, value_of(first.facts, key),
        value_of(other.facts, key)));
  }
  if (first.simulated != other.simulated) {
    throw InputError(fmt::format("of {} and {}, only one is simulated", first.path.string(),
                                 other.path.string()));
  }
}

}  // namespace

double least_margin(const JudgedRatio& ratio, Tolerance tolerance) {
  return std::max(tolerance.least, ratio.host_scale * tolerance.host);
}

std::optional<Finding> unfit(const JudgedRun& run) {
  for (const auto& scenario : run.scenarios) {
    const std::string where = run.path.string() + ": " + scenario.name;
    if (!scenario.disturbances.empty() && scenario.verdict < Verdict::fail) {
      return Finding{Verdict::inconclusive,
                     where + " was disturbed: " + join(scenario.disturbances)};
    }
    if (scenario.verdict < Verdict::inconclusive) continue;
    const auto ratio = std::ranges::find(scenario.ratios, scenario.verdict, &JudgedRatio::verdict);
    return Finding{scenario.verdict,
                   fmt::format("{} did not pass ({}): {}", where, name_of(scenario.verdict),
                               ratio == scenario.ratios.end() ? scenario.reason : explain(*ratio))};
  }
  if (run.findings.empty()) return std::nullopt;
  return Finding{run.findings.front().verdict,
                 run.path.string() + ": " + run.findings.front().text};
}

Bound calibrated_bound(const JudgedScenario& scenario, const std::vector<const JudgedRatio*>& seen,
                       Tolerance tolerance) {
  std::vector<double> values;
  std::vector<double> numerators;
  std::vector<double> denominators;
  std::vector<double> latencies;
  for (const JudgedRatio* ratio : seen) {
    values.push_back(ratio->estimate.value);
    numerators.push_back(ratio->numerator.seconds.value);
    denominators.push_back(ratio->denominator.seconds.value);
    if (ratio->memory_latency > 0) latencies.push_back(ratio->memory_latency);
  }
  const double centre = median(values);
  const double least = least_margin(*seen.front(), tolerance);
  const double factor =
      std::max(1 + least, values.size() >= least_runs ? prediction_factor(values) : 1);
  Bound bound;
  bound.id = seen.front()->id;
  // The same factor both ways: a denominator slowed by the margin is then just on the bound.
  bound.min = centre / factor;
  bound.max = centre * factor;
  bound.basis = "measured";
  bound.size = scenario.size;
  bound.baseline = {
      scenario.name,      scenario.revision,    centre,
      median(numerators), median(denominators), latencies.empty() ? 0 : median(latencies)};
  if (scenario.name == custom_scenario) {
    bound.numerator = seen.front()->numerator.name;
    bound.denominator = seen.front()->denominator.name;
  }
  return bound;
}

std::string loose_margins(const std::vector<JudgedRun>& runs, const std::vector<Bound>& bounds,
                          Tolerance tolerance) {
  std::map<std::string, double> least;
  for (const auto& run : runs) {
    for (const auto& scenario : run.scenarios) {
      for (const auto& ratio : scenario.ratios) least[ratio.id] = least_margin(ratio, tolerance);
    }
  }
  std::vector<std::string> loose;
  for (const Bound& bound : bounds) {
    const double margin = margin_factor(bound) - 1;
    // What rounds to the same percentage is no news.
    if (margin < std::max(promised_loss, least.at(bound.id)) + 0.005) continue;
    add_once(loose, fmt::format("{} ({:.0f}%)", bound.id, 100 * margin));
  }
  if (loose.empty()) return "";
  return "the runs varied so much that a loss under these margins passes: " + join(loose) +
         "; more runs or a quieter host would narrow them";
}

ThresholdFile calibrate(const std::vector<JudgedRun>& runs, Tolerance tolerance) {
  std::vector<std::pair<const JudgedScenario*, std::vector<const JudgedRatio*>>> ratios;
  std::optional<std::size_t> size;
  Calibration calibration;
  for (const auto& run : runs) {
    check_alike(runs.front(), run);
    merge(calibration.facts, run.facts);
    for (const auto& scenario : run.scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (!ratio.measured()) continue;
        if (scenario.sized &&
            !same_size(size.emplace(size.value_or(scenario.size)), scenario.size)) {
          throw InputError(fmt::format("{}: a calibration holds for one size, not {} and {}",
                                       run.path.string(), size_text(*size),
                                       size_text(scenario.size)));
        }
        auto known = std::ranges::find(ratios, ratio.id, [](auto& r) { return r.second[0]->id; });
        if (known == ratios.end()) known = ratios.insert(ratios.end(), {&scenario, {}});
        if (known->first->revision != scenario.revision) {
          throw InputError(fmt::format("{}: the runs are of different revisions of {}",
                                       run.path.string(), scenario.name));
        }
        known->second.push_back(&ratio);
      }
    }
  }
  if (ratios.empty()) throw InputError("nothing to calibrate: no ratio was measured");

  ThresholdFile file;
  file.size = size.value_or(default_size);
  calibration.runs = runs.size();
  for (const auto& [scenario, seen] : ratios) {
    file.bounds.push_back(calibrated_bound(*scenario, seen, tolerance));
    calibration.runs = std::min(calibration.runs, seen.size());
  }
  if (calibration.facts.contains(fact::gpu_name)) file.gpus = {calibration.facts[fact::gpu_name]};
  calibration.machine = value_of(calibration.facts, fact::machine);
  if (calibration.machine.empty()) calibration.uuid = value_of(calibration.facts, fact::gpu_uuid);
  calibration.date = timestamp();
  calibration.tolerance = tolerance.least;
  calibration.simulated = runs.front().simulated;
  file.calibration = std::move(calibration);
  return file;
}

}  // namespace umgate
