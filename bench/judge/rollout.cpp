#include "judge/rollout.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "judge/comparison.hpp"
#include "judge/outliers.hpp"
#include "model/catalog.hpp"

namespace umgate {
namespace {

// Two healthy machines differ by more than one machine does from day to day.
constexpr double margin_between_machines = 0.10;

std::string driver_of(const JudgedRun& run) {
  const std::string driver = value_of(run.facts, fact::driver);
  return driver.empty() ? unknown : driver;
}

bool drivers_differ(const std::vector<JudgedRun>& runs) {
  std::set<std::string> drivers;
  for (const JudgedRun& run : runs) {
    drivers.insert(driver_of(run));
    drivers.insert(run.calibrated_driver.value_or(unknown));
  }
  return drivers.size() - drivers.count(unknown) > 1;
}

// One slow link slows faults and prefetches too. So losses are counted by their likely cause, and
// each is measured on the arms that do that very kind of work, if it has any.
std::map<Part, double> slowdowns_in(const std::vector<const JudgedRatio*>& ratios,
                                    const std::vector<Cause>& causes) {
  std::map<Part, std::vector<double>> own;
  std::map<Part, std::vector<double>> all;
  for (const JudgedRatio* ratio : ratios) {
    if (ratio->verdict != Verdict::fail || !ratio->loss) continue;
    const auto cause = std::ranges::find_if(
        causes, [&](const Cause& one) { return std::ranges::count(one.ratios, ratio->id) > 0; });
    const Part part = cause == causes.end() ? Part::other : part_named(cause->name);
    all[part].push_back(ratio->loss->factor());
    if (ratio->slow_arm()->part == part) own[part].push_back(ratio->loss->factor());
  }
  std::map<Part, double> factors;
  for (const auto& [part, seen] : all)
    factors[part] = median(own.contains(part) ? own[part] : seen);
  return factors;
}

Effect::Kind kind_without_slowdown(const JudgedRun& run, bool held) {
  if (needs_attention(run.verdict)) return Effect::not_passing;
  if (held) return Effect::unchanged;
  return is_green(run.verdict) ? Effect::uncalibrated : Effect::unjudged;
}

// `baseline` holds runs of the oldest driver, for a machine that has no calibration of its own.
std::vector<Effect> effects_on(const JudgedRun& run, const std::vector<JudgedRun>& baseline) {
  std::vector<const JudgedRatio*> ratios;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) ratios.push_back(&ratio);
  }
  bool held = std::ranges::any_of(ratios, [](auto* ratio) { return ratio->margin.has_value(); });
  auto factors = slowdowns_in(ratios, run.causes);
  std::string against;
  if (!held && !baseline.empty()) {
    const Comparison comparison = compare(baseline, {run}, {margin_between_machines}, false);
    ratios.clear();
    for (const ComparedRatio& pair : comparison.ratios) ratios.push_back(&pair.after);
    factors = slowdowns_in(ratios, comparison.causes);
    held = is_green(comparison.verdict);
    against = driver_of(baseline.front());
  }
  std::vector<Effect> effects;
  effects.reserve(factors.size());
  for (const auto& [part, factor] : factors) {
    effects.push_back({Effect::slower, {}, part, factor, against});
  }
  if (effects.empty()) effects.push_back({kind_without_slowdown(run, held)});
  return effects;
}

void add_effects(Cohort& cohort, const std::vector<JudgedRun>& runs,
                 const std::vector<JudgedRun>& baseline) {
  using Key = std::tuple<Effect::Kind, Part, std::string>;
  std::map<Key, std::pair<std::vector<std::size_t>, std::vector<double>>> alike;
  for (const std::size_t machine : cohort.machines) {
    for (const Effect& effect : effects_on(runs[machine], baseline)) {
      auto& [machines, factors] = alike[{effect.kind, effect.part, effect.against}];
      machines.push_back(machine);
      factors.push_back(effect.factor);
    }
  }
  for (const auto& [key, seen] : alike) {
    const auto& [kind, part, against] = key;
    cohort.effects.push_back({kind, seen.first, part, median(seen.second), against});
  }
}

Rollout cohorts_of(const std::vector<std::size_t>& peers, const std::vector<JudgedRun>& runs) {
  Rollout cohorts;
  for (const std::size_t machine : peers) {
    const std::string driver = driver_of(runs[machine]);
    auto cohort = std::ranges::find(cohorts, driver, &Cohort::driver);
    if (cohort == cohorts.end()) cohort = cohorts.insert(cohorts.end(), Cohort{driver});
    cohort->machines.push_back(machine);
  }
  // As versions, so that 580.105 is newer than 580.95. An unknown driver sorts as the newest, and
  // so is never the one that others are held against.
  std::ranges::sort(cohorts, [](const Cohort& one, const Cohort& other) {
    return strverscmp(one.driver.c_str(), other.driver.c_str()) > 0;
  });
  return cohorts;
}

}  // namespace

std::vector<Rollout> judge_rollout(const std::vector<JudgedRun>& runs) {
  std::vector<Rollout> rollouts;
  if (!drivers_differ(runs)) return rollouts;
  for (const auto& peers : peer_groups(runs)) {
    Rollout& cohorts = rollouts.emplace_back(cohorts_of(peers, runs));
    std::vector<JudgedRun> baseline;
    for (const std::size_t machine : cohorts.back().machines) {
      if (baseline.size() < usual_runs && !unfit(runs[machine])) baseline.push_back(runs[machine]);
    }
    add_effects(cohorts.back(), runs, {});
    for (std::size_t index = 0; index + 1 < cohorts.size(); ++index) {
      add_effects(cohorts[index], runs, baseline);
    }
  }
  return rollouts;
}

}  // namespace umgate
