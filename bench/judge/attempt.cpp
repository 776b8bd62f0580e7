#include "judge/attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include <umgate/error.hpp>

#include "judge/margins.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

void add_samples(const Attempt& attempt, JudgedArm Measurement::*which,
                 std::vector<Measurement>& all) {
  const std::string name = attempt.scenario.name + ":" + (all.front().*which).name;
  for (const Sample& sample : attempt.samples) {
    if (sample.name != name) continue;
    JudgedArm& arm = all.at(sample.process).*which;
    arm.samples.push_back(checked_seconds(sample, attempt.path));
    arm.bytes = sample.bytes;
  }
}

// Sums up the arm's first rounds, and returns their fast tenth.
double sum_up(JudgedArm& arm, std::size_t rounds) {
  arm.samples.resize(rounds);
  const double fast = quantile_of(arm.samples, fast_share);
  const auto stalls =
      std::ranges::count_if(arm.samples, [&](double time) { return time > stall_factor * fast; });
  arm.seconds = sequential_median(arm.samples);
  arm.stalls = static_cast<double>(stalls) / static_cast<double>(rounds);
  return fast;
}

// Where two sides take turns, an arm that is decided drops out. A ratio then has only the rounds,
// and the processes, that have both of its arms.
std::vector<Measurement> processes_of(const Attempt& attempt, const JudgedRatio& ratio) {
  std::vector<Measurement> all(attempt.processes.size(), ratio);
  add_samples(attempt, &Measurement::numerator, all);
  add_samples(attempt, &Measurement::denominator, all);
  for (std::size_t index = 0; index < all.size(); ++index) {
    Measurement& seen = all[index];
    const auto& top = seen.numerator.samples;
    const auto& bottom = seen.denominator.samples;
    const std::size_t rounds = std::min(top.size(), bottom.size());
    if (attempt.against ? rounds == 0 && index == 0 : rounds == 0 || top.size() != bottom.size()) {
      throw InputError(fmt::format("{}: entries are missing: {} has {} and {} has {}",
                                   attempt.path.string(), seen.numerator.name, top.size(),
                                   seen.denominator.name, bottom.size()));
    }
    if (rounds == 0) continue;
    const double fast_top = sum_up(seen.numerator, rounds);
    const double fast_bottom = sum_up(seen.denominator, rounds);
    std::ranges::transform(top, bottom, std::back_inserter(seen.rounds), std::divides());
    seen.estimate = sequential_median(seen.rounds);
    seen.fast = Level{fast_top / fast_bottom, fast_top, fast_bottom};
    seen.memory_latency = attempt.processes[index].memory_latency;
    seen.disturbances = attempt.processes[index].disturbances;
  }
  std::erase_if(all, std::not_fn(&Measurement::measured));
  return all;
}

std::vector<Criterion> criteria_of(const Bounds::Match& match, const Bounds& bounds,
                                   const Facts& facts) {
  std::vector<Criterion> criteria;
  for (const Bound& bound : match.bounds) {
    Criterion& criterion = criteria.emplace_back(Criterion{bound});
    for (const auto& file : bounds.files) {
      if (file->calibration && file->path == bound.file)
        criterion.circumstances = circumstances_of(file->calibration->facts, facts);
    }
  }
  return criteria;
}

std::optional<std::string> omission(const Attempt& attempt, const RatioDeclaration& declared) {
  for (const auto& arm : {declared.numerator, declared.denominator}) {
    if (attempt.omitted.contains(arm.name)) return attempt.omitted.at(arm.name);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Verdict> verdict_of(Status status, bool strict) {
  switch (status) {
    case Status::complete:
      return std::nullopt;
    case Status::skipped:
    case Status::left_out:
      return Verdict::skipped;
    case Status::no_gpu:
      return strict ? Verdict::error : Verdict::skipped;
    case Status::busy:
      return Verdict::inconclusive;
    case Status::unfinished:
    case Status::error:
      break;
  }
  return Verdict::error;
}

std::string reason_of(const OwnResult& result) {
  return result.reason.empty() ? "it started and never finished" : result.reason;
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

JudgedRatio begin_ratio(const RatioDeclaration& declared) {
  JudgedRatio ratio;
  ratio.id = declared.id();
  ratio.numerator = {declared.numerator.name, declared.numerator.part};
  ratio.denominator = {declared.denominator.name, declared.denominator.part};
  ratio.when_low = declared.when_low;
  ratio.host_scale = declared.host_bound ? declared.host_scale : 0;
  ratio.calibrated = declared.calibrated;
  return ratio;
}

void add_ratio(JudgedScenario& judged, JudgedRatio ratio, std::vector<Measurement> processes,
               const Bounds::Match& match, const Bounds& bounds, const Facts& facts) {
  add_once(judged.notes, match.set_aside);
  ratio.other_size = match.other_size;
  if (match.consent && match.consent->is<Waiver>()) ratio.calibrated = false;
  if (!processes.empty()) {
    ratio = decide(std::move(ratio), std::move(processes), criteria_of(match, bounds, facts));
  } else if (!match.bounds.empty()) {
    ratio.bound = match.bounds.front();
  }
  judged.ratios.push_back(std::move(ratio));
}

void conclude(JudgedScenario& scenario) {
  // With no ratios, a scenario is a check of data, and it got this far.
  scenario.verdict = scenario.ratios.empty() ? Verdict::pass : Verdict::skipped;
  for (const auto& ratio : scenario.ratios) {
    scenario.verdict = combined(scenario.verdict, ratio.verdict);
  }
  if (scenario.verdict == Verdict::skipped) scenario.reason = scenario.ratios.front().note;
}

JudgedScenario judge_attempt(const Attempt& attempt, const Bounds& bounds, bool strict) {
  JudgedScenario judged = begin_scenario(attempt.scenario, attempt.size);
  judged.notes = attempt.notes;
  judged.by_choice = attempt.status == Status::left_out || attempt.status == Status::no_gpu;
  for (const auto& process : attempt.processes) {
    for (const auto& text : process.disturbances) add_once(judged.disturbances, text);
  }
  const auto verdict = verdict_of(attempt.status, strict);
  if (verdict || attempt.processes.empty()) {
    judged.verdict = verdict.value_or(Verdict::error);
    judged.reason = reason_of(attempt);
    return judged;
  }
  for (const auto& declared : attempt.scenario.ratios) {
    JudgedRatio ratio = begin_ratio(declared);
    const auto omitted = omission(attempt, declared);
    ratio.note = omitted.value_or("");
    auto processes = omitted ? std::vector<Measurement>() : processes_of(attempt, ratio);
    const auto match = bounds.find(ratio.id, attempt.scenario, attempt.size);
    add_ratio(judged, std::move(ratio), std::move(processes), match, bounds, attempt.facts);
  }
  conclude(judged);
  const bool shared = std::ranges::any_of(attempt.processes, &Process::neighbour);
  if (strict && shared && !judged.ratios.empty() && !needs_attention(judged.verdict)) {
    judged.verdict = Verdict::inconclusive;
    judged.reason = "another process used the GPU during the measurement";
  }
  return judged;
}

}  // namespace umgate
