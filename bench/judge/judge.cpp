#include "judge/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <umgate/error.hpp>

#include "judge/attempt.hpp"
#include "judge/coverage.hpp"
#include "judge/diagnosis.hpp"
#include "judge/imported_arms.hpp"
#include "judge/margins.hpp"
#include "judge/named_ratios.hpp"
#include "judge/pairs.hpp"
#include "support/formatting.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

Facts with_policy(Facts facts, const Policy& policy) {
  if (!policy.gpu.empty()) facts.emplace(fact::gpu_name, policy.gpu);
  if (!policy.machine.empty()) facts[fact::machine] = policy.machine;
  return facts;
}

// A run with its facts and its date, and nothing judged yet.
JudgedRun begin_run(const Run& run, const Policy& policy) {
  JudgedRun judged;
  judged.path = run.path;
  const auto take = [&](const auto& results) {
    for (const auto& result : results) {
      merge(judged.facts, result.facts);
      if constexpr (requires { result.simulated; }) judged.simulated |= result.simulated;
      if (judged.date.empty() || (!result.date.empty() && result.date < judged.date))
        judged.date = result.date;
    }
  };
  take(run.attempts);
  take(run.inspections);
  take(run.imports);
  judged.facts = with_policy(std::move(judged.facts), policy);
  return judged;
}

void keep_worst(std::vector<JudgedScenario>& scenarios, JudgedScenario judged) {
  const auto earlier = std::ranges::find_if(scenarios, [&](const JudgedScenario& other) {
    return other.name == judged.name && other.size == judged.size;
  });
  if (earlier == scenarios.end()) {
    scenarios.push_back(std::move(judged));
    return;
  }
  judged.attempts = ++earlier->attempts;
  if (outweighs(judged.verdict, earlier->verdict)) *earlier = std::move(judged);
}

void sort_like(const Catalog& order, std::vector<JudgedScenario>& scenarios) {
  std::ranges::stable_sort(scenarios, {}, [&](const JudgedScenario& scenario) {
    const auto place = std::ranges::find(order, scenario.name, &Declaration::name) - order.begin();
    return std::tuple(place, scenario.name, scenario.size);
  });
}

// Reading the attributes is no achievement, so a complete inspection adds nothing to the verdict.
void add_inspection(const Inspection& inspection, const Policy& policy, JudgedRun& judged) {
  if (const auto verdict = verdict_of(inspection.status, policy.strict)) {
    judged.verdict = combined(judged.verdict, *verdict);
    judged.reason = reason_of(inspection);
    const bool told =
        std::ranges::count(judged.scenarios, judged.reason, &JudgedScenario::reason) > 0;
    if (needs_attention(*verdict) && !told) judged.problems.push_back({*verdict, judged.reason});
  }
  if (!policy.whole_run) return;
  if (inspection.awaits_summary) {
    judged.problems.push_back(
        {Verdict::error, "the run is unfinished: ctest stopped before umgate.summary"});
  }
  for (const auto& name : inspection.suite) {
    if (std::ranges::count(judged.scenarios, name, &JudgedScenario::name) == 0)
      add_once(judged.missing, name);
  }
}

void judge_as_a_whole(const Run& run, const Catalog& scenarios, const Policy& policy,
                      JudgedRun& judged) {
  if (auto named = judge_named_ratios(run, scenarios, judged.bounds))
    judged.scenarios.push_back(std::move(*named));
  for (const ThresholdFile* calibration : judged.bounds.calibrations()) {
    for (const auto& [ids, problem] : lost_capabilities(*calibration, judged, policy.strict)) {
      if (std::ranges::count(judged.problems, problem.text, &Problem::text) == 0)
        judged.problems.push_back(problem);
      for (const auto& id : ids) add_once(judged.lost, id);
    }
  }
  for (auto& problem : unmet_requirements(judged, policy.require))
    judged.problems.push_back(std::move(problem));
  for (auto& note : unused_entries(run, scenarios, judged.scenarios))
    judged.notes.push_back(std::move(note));
  judged.coverage.unjudged_groups = unjudged_groups(judged, scenarios);
}

// A check of data that passed must not make a pass of a run whose timings had no bound at all.
bool only_reports_ratios(const JudgedRun& judged) {
  bool reported = false;
  for (const auto& scenario : judged.scenarios) {
    if (!scenario.ratios.empty() && is_green(scenario.verdict)) return false;
    reported |= scenario.verdict == Verdict::reported;
  }
  return reported;
}

std::string why_nothing_was_judged(const JudgedRun& judged) {
  const auto skipped =
      std::ranges::find(judged.scenarios, Verdict::skipped, &JudgedScenario::verdict);
  if (judged.verdict == Verdict::skipped)
    return skipped == judged.scenarios.end() ? judged.reason : skipped->reason;
  return "no ratio has both times and a bound";
}

void add_arms(const JudgedRatio& ratio, std::vector<std::string>& arms) {
  for (const bool numerator : {true, false}) add_once(arms, ratio.arm(numerator).name);
}

}  // namespace

JudgedRun judge_run(const Run& run, const Catalog& scenarios, Bounds bounds, const Policy& policy) {
  JudgedRun judged = begin_run(run, policy);
  judged.bounds = for_taking_turns(std::move(bounds), judged.facts);
  judged.notes = judged.bounds.notes;
  judged.scenarios = judge_imported(run, scenarios, judged.bounds, policy.size);
  for (const Attempt& attempt : run.attempts) {
    JudgedScenario scenario = judge_attempt(attempt, judged.bounds, policy.strict);
    add_paired_rows(attempt, policy.strict, scenario);
    keep_worst(judged.scenarios, std::move(scenario));
  }
  sort_like(scenarios, judged.scenarios);
  for (const Inspection& inspection : run.inspections) add_inspection(inspection, policy, judged);
  note_calibration(judged, scenarios);
  note_other_side(run, policy.whole_run, judged);
  if (policy.whole_run) judge_as_a_whole(run, scenarios, policy, judged);
  for (auto& scenario : judged.scenarios) {
    for (JudgedRatio& ratio : scenario.ratios) {
      if (policy.must_catch) require_sharpness(ratio, *policy.must_catch);
      if (needs_attention(ratio.verdict))
        scenario.verdict = combined(scenario.verdict, ratio.verdict);
    }
    judged.verdict = combined(judged.verdict, scenario.verdict);
    add_to_coverage(judged.coverage, scenario.ratios, {});
  }
  add_to_coverage(judged.coverage, {}, judged.bounds);
  for (const auto& problem : judged.problems)
    judged.verdict = combined(judged.verdict, problem.verdict);
  if (judged.verdict == Verdict::pass && only_reports_ratios(judged))
    judged.verdict = Verdict::reported;
  if (judged_nothing(judged.verdict)) judged.reason = why_nothing_was_judged(judged);
  judged.causes = diagnose(judged);
  return judged;
}

Judge::Judge(Catalog scenarios, Thresholds thresholds, Policy policy)
    : scenarios_(std::move(scenarios)),
      thresholds_(std::move(thresholds)),
      policy_(std::move(policy)) {
  std::vector<std::string> valid = {"calibration"};
  for (const auto& scenario : scenarios_) add_once(valid, scenario.group);
  for (const auto& name : policy_.require) {
    if (std::ranges::count(valid, name) == 0) {
      throw InputError("--require: " + unknown_word("group", name, valid));
    }
  }
}

Bounds Judge::bounds_for(Facts facts, bool simulated) const {
  Bounds bounds = thresholds_.select(with_policy(std::move(facts), policy_), simulated);
  bounds.date = policy_.today;
  return bounds;
}

bool Judge::uses_entry(const std::string& name) const {
  return thresholds_.uses_entry(name) || names_an_arm(scenarios_, name);
}

void Judge::check_ratios(std::set<std::string> also_known) const {
  for (const auto& scenario : scenarios_) {
    for (const auto& ratio : scenario.ratios) also_known.insert(ratio.id());
  }
  thresholds_.check_ratios(also_known);
}

JudgedRun Judge::judge(const Run& run) const {
  const JudgedRun begun = begin_run(run, policy_);
  Bounds bounds = bounds_for(begun.facts, begun.simulated);
  // A run is judged as of its own day, so that the same evidence keeps its verdict.
  if (run.imports.empty() && !begun.date.empty()) bounds.date = begun.date;
  JudgedRun judged = judge_run(run, scenarios_, std::move(bounds), policy_);
  const bool typed =
      run.attempts.empty() && std::ranges::any_of(judged.scenarios, [](auto& scenario) {
        return scenario.name != custom_scenario;
      });
  if (typed && !judged.facts.contains(fact::gpu_name) && policy_.needs_gpu_name &&
      !thresholds_.needs_no_gpu()) {
    throw InputError(run.path.string() +
                     ": names no GPU; give --gpu NAME, or a file with --thresholds");
  }
  return judged;
}

JudgedRun Judge::judge_as_kept(const Run& run, Bounds bounds, const Policy& then,
                               Verdict verdict) const {
  bounds.date = begin_run(run, then).date;
  JudgedRun judged = judge_run(run, scenarios_, std::move(bounds), then);
  if (judged.verdict != verdict) {
    judged.notes.push_back(fmt::format(
        "the run's verdict was {}, though its files as they are now give {} by the same bounds",
        name_of(verdict), name_of(judged.verdict)));
    judged.verdict = verdict;
  }
  judged.verdict_today = judge(run).verdict;
  return judged;
}

JudgedRun Judge::judge(const Inspection& inspection) const {
  Policy alone = policy_;
  alone.whole_run = false;
  JudgedRun judged = judge_run({inspection.path.parent_path(), {inspection}}, scenarios_,
                               bounds_for(inspection.facts, inspection.simulated), alone);
  if (inspection.status == Status::complete) {
    judged.verdict = Verdict::pass;
    judged.reason.clear();
  }
  return judged;
}

std::vector<std::string> Judge::arms_for_next_round(const Attempt& so_far) const {
  const Bounds bounds = bounds_for(so_far.facts, so_far.simulated);
  std::vector<std::string> arms;
  for (const JudgedRatio& ratio : judge_attempt(so_far, bounds, false).ratios) {
    // What is held against the hardware's own rate anchors the chain, so stalls are sought there.
    const bool anchor = ratio.measured() && ratio.denominator.part == Part::constant &&
                        (ratio.margin || bounds.limits_only);
    if ((anchor && ratio.estimate.samples < rounds_that_show_stalls) ||
        (ratio.verdict == Verdict::inconclusive && !ratio.loss)) {
      add_arms(ratio, arms);
    }
  }
  return arms;
}

std::vector<JudgedRatio> Judge::ratios_of(const Attempt& attempt) const {
  const Bounds bounds =
      for_taking_turns(bounds_for(attempt.facts, attempt.simulated), attempt.facts);
  return judge_attempt(attempt, bounds, false).ratios;
}

std::vector<std::string> Judge::arms_for_next_pair(const Attempt& attempt) const {
  std::vector<std::string> arms = undecided_arms(attempt);
  for (const JudgedRatio& ratio : ratios_of(attempt)) {
    if (ratio.remedy != Remedy::none) add_arms(ratio, arms);
  }
  return arms;
}

NextStep Judge::next_step(const Attempt& attempt, bool patient) const {
  if (wants_another_pair(attempt, patient)) return {NextStep::confirm};
  const auto ratios = ratios_of(attempt);
  const auto open = std::ranges::max_element(ratios, {}, &JudgedRatio::remedy);
  if (open == ratios.end() || open->remedy == Remedy::none) return {};
  if (open->remedy == Remedy::confirm) return {NextStep::confirm};
  const bool lost_anyway = std::ranges::any_of(ratios, [](const JudgedRatio& ratio) {
    return is_red(ratio.verdict) && ratio.remedy == Remedy::none;
  });
  if (lost_anyway) return {};
  if (!open->loss || open->loss->sign == Loss::stalls)
    return {NextStep::wait, open->id + " is " + open->note};
  return {NextStep::wait, fmt::format("{} is {:.0f}% slower than calibrated",
                                      open->slow_arm()->name, 100 * (open->loss->factor() - 1))};
}

}  // namespace umgate
