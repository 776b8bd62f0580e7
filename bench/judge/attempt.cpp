#include "judge/attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <umgate/error.hpp>

#include "judge/busy_host.hpp"
#include "judge/decision.hpp"

namespace umgate {
namespace {

JudgedArm arm_in(const Result& result, const ArmDeclaration& declared, std::size_t process) {
  const std::string name = result.attempt.value().scenario.name + ":" + declared.name;
  JudgedArm arm{declared.name, declared.part, {}, {}, 0};
  for (const auto& sample : result.samples) {
    if (sample.process != process || sample.name != name) continue;
    arm.samples.push_back(checked_seconds(sample, result.path));
    arm.bytes = sample.bytes;
  }
  if (!arm.samples.empty()) arm.seconds = sequential_median(arm.samples);
  return arm;
}

JudgedRatio judge_ratio(const Result& result, const RatioDeclaration& declared, JudgedRatio ratio,
                        bool same_host) {
  const Attempt& attempt = result.attempt.value();
  for (const auto& arm : {declared.numerator, declared.denominator}) {
    if (!attempt.omitted.contains(arm.name)) continue;
    ratio.note = attempt.omitted.at(arm.name);
    return ratio;
  }
  std::vector<Observation> observations;
  for (std::size_t process = 0; process < attempt.processes.size(); ++process) {
    JudgedRatio seen = ratio;
    seen.numerator = arm_in(result, declared.numerator, process);
    seen.denominator = arm_in(result, declared.denominator, process);
    const auto& top = seen.numerator.samples;
    const auto& bottom = seen.denominator.samples;
    if (top.empty() || top.size() != bottom.size()) {
      throw InputError(fmt::format("{}: entries are missing: {} has {} and {} has {}",
                                   result.path.string(), seen.numerator.name, top.size(),
                                   seen.denominator.name, bottom.size()));
    }
    std::ranges::transform(top, bottom, std::back_inserter(seen.rounds), std::divides());
    seen.estimate = sequential_median(seen.rounds);
    seen.memory_latency = attempt.processes[process].memory_latency;
    observations.push_back({std::move(seen), attempt.processes[process].disturbances, same_host});
  }
  return decide(std::move(observations));
}

// The verdict of an attempt that has no times to judge.
std::optional<Verdict> unmeasured(const Attempt& attempt, bool strict) {
  switch (attempt.status) {
    case Status::complete:
      return attempt.processes.empty() ? std::optional(Verdict::error) : std::nullopt;
    case Status::skipped:
      return Verdict::skipped;
    case Status::no_gpu:
      return strict ? Verdict::error : Verdict::skipped;
    case Status::busy:
      return Verdict::inconclusive;
    default:
      return Verdict::error;
  }
}

}  // namespace

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (!text.empty() && std::ranges::count(texts, text) == 0) texts.push_back(text);
}

double checked_seconds(const Sample& sample, const fs::path& path) {
  if (!(std::isfinite(sample.seconds) && sample.seconds > 0)) {
    throw InputError(fmt::format("{}:{}: the real_time of '{}' is {}", path.string(), sample.line,
                                 sample.name,
                                 std::isfinite(sample.seconds) ? "not above 0" : "not finite"));
  }
  return sample.seconds;
}

JudgedScenario begin_scenario(const Declaration& scenario, std::size_t size) {
  JudgedScenario judged;
  judged.name = scenario.name;
  judged.group = scenario.group;
  judged.revision = scenario.revision;
  judged.size = size;
  judged.sized = scenario.sized;
  return judged;
}

JudgedRatio begin_ratio(const RatioDeclaration& declared, const Declaration& scenario,
                        const Bounds& bounds, JudgedScenario& judged) {
  JudgedRatio ratio;
  ratio.id = declared.id();
  ratio.numerator = {declared.numerator.name, declared.numerator.part, {}, {}, 0};
  ratio.denominator = {declared.denominator.name, declared.denominator.part, {}, {}, 0};
  ratio.when_low = declared.when_low;
  ratio.host_scale = declared.host_bound ? declared.host_scale : 0;
  const auto match = bounds.find(ratio.id, scenario, judged.size);
  // An entry with a numerator of its own is another ratio under the same name.
  if (match.bound != nullptr && match.bound->numerator.empty()) ratio.bound = *match.bound;
  if (const Bound* backstop = bounds.backstop(ratio.id, scenario, judged.size)) {
    ratio.backstop = std::make_shared<const Bound>(*backstop);
  }
  ratio.other_size = match.other_size;
  add_once(judged.notes, match.set_aside);
  return ratio;
}

void conclude(JudgedScenario& scenario) {
  // With no ratios, a scenario is a check of data, and it got this far.
  scenario.verdict = scenario.ratios.empty() ? Verdict::pass : Verdict::skipped;
  for (const auto& ratio : scenario.ratios) {
    const bool gain = ratio.verdict == Verdict::improved;
    scenario.verdict = std::max(scenario.verdict, gain ? Verdict::pass : ratio.verdict);
  }
  if (scenario.verdict == Verdict::skipped) scenario.reason = scenario.ratios.front().note;
}

JudgedScenario judge_attempt(const Result& result, const Bounds& bounds, bool strict) {
  const Attempt& attempt = result.attempt.value();
  const Declaration& scenario = attempt.scenario;
  JudgedScenario judged = begin_scenario(scenario, attempt.size);
  judged.reason = attempt.reason;
  judged.notes = attempt.notes;
  for (const auto& process : attempt.processes) {
    for (const auto& text : process.disturbances) add_once(judged.disturbances, text);
  }
  if (const auto verdict = unmeasured(attempt, strict)) {
    judged.verdict = *verdict;
    if (judged.reason.empty()) judged.reason = "it started and never finished";
    return judged;
  }
  const ThresholdFile* calibrated = bounds.calibration();
  const bool same_host =
      calibrated != nullptr && same_host_setup(calibrated->calibration.value().facts, result.facts);
  for (const auto& declared : scenario.ratios) {
    JudgedRatio ratio = begin_ratio(declared, scenario, bounds, judged);
    judged.ratios.push_back(judge_ratio(result, declared, std::move(ratio), same_host));
  }
  conclude(judged);
  const bool shared = std::ranges::any_of(attempt.processes, &Process::neighbour);
  if (strict && shared && !scenario.ratios.empty() && judged.verdict < Verdict::inconclusive) {
    judged.verdict = Verdict::inconclusive;
    judged.reason = "another process used the GPU during the measurement";
  }
  return judged;
}

}  // namespace umgate
