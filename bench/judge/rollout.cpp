#include "judge/rollout.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "judge/outcome.hpp"
#include "judge/outliers.hpp"

namespace umgate {
namespace {

// What the runs `after` would fail by, if the runs `before` had been calibrated on. The arms that
// are `explained` are left out.
Slowdowns lost_between(RunList before, const RunList& after, const Tolerance& tolerance,
                       const std::set<std::string>& explained = {}) {
  const std::size_t split = before.size();
  before.insert(before.end(), after.begin(), after.end());
  Slowdowns found;
  for (const Series& series : series_of(before)) {
    const auto baseline = series.measured(0, split);
    std::vector<Measurement> later;
    for (const JudgedRatio* point : series.measured(split, before.size())) later.push_back(*point);
    if (baseline.empty() || later.empty() || !series.last->calibrated) continue;
    const auto standings = standings_of(
        *series.last, later, calibrated_bound(*series.scenario, baseline, tolerance), {});
    const Outcome outcome = outcome_of(standings, Evidence::runs);
    const auto& loss = standings[outcome.shown].loss;
    if (outcome.verdict != Verdict::fail || !loss) continue;
    const JudgedArm& arm = series.last->arm(loss->numerator);
    if (!explained.contains(arm.name)) found[arm.part].push_back(loss->factor());
  }
  return found;
}

Slowdowns since_the_calibration(const JudgedRun& run) {
  Slowdowns found;
  for (const Series& series : series_of({&run})) {
    const JudgedRatio& ratio = *series.last;
    if (ratio.verdict == Verdict::fail && ratio.loss) {
      found[ratio.slow_arm()->part].push_back(ratio.loss->factor());
    }
  }
  return found;
}

// A slow GPU or link slows all that rests on it, so other parts count only if they lost more.
std::vector<Effect> effects_of(const Slowdowns& slowdowns, const std::string& against = "") {
  constexpr double noise = 1.05;
  std::vector<Effect> effects;
  double explained = 0;
  for (const auto& [part, factors] : slowdowns) {
    const double factor = median(factors);
    if (factor <= explained) continue;
    effects.push_back({Effect::slower, {}, part, factor, against});
    if (part == Part::gpu || part == Part::link) explained = noise * factor;
  }
  return effects;
}

// `peers` are runs of the oldest driver, for a machine that has nothing of its own to be held to.
std::vector<Effect> effects_on(const JudgedRun& run, const std::optional<Slowdowns>& own_loss,
                               const RunList& peers) {
  const bool own_runs = own_loss.has_value();
  const bool calibrated = std::ranges::any_of(
      series_of({&run}), [](const Series& series) { return series.last->margin.has_value(); });
  const Slowdowns lost = since_the_calibration(run);
  std::vector<Effect> effects = effects_of(own_loss.value_or(Slowdowns()));
  if (!own_runs && calibrated && run.calibrated_driver != driver_name(run.facts)) {
    effects = effects_of(lost);
  } else if (!own_runs && !calibrated && !peers.empty()) {
    effects = effects_of(lost_between(peers, {&run}, {closest_peer_margin}),
                         driver_name(peers.front()->facts));
  }
  if (!effects.empty()) return effects;
  if (!lost.empty()) return {{Effect::slower_otherwise}};
  if (needs_attention(run.verdict)) return {{Effect::not_passing}};
  if (std::ranges::any_of(run.coverage.consents, &Bound::is<Accepted>)) return {{Effect::accepted}};
  if (own_runs || calibrated || !peers.empty()) {
    return {{series_of({&run}).empty() ? Effect::unjudged : Effect::unchanged}};
  }
  return {{is_green(run.verdict) ? Effect::uncalibrated : Effect::unjudged}};
}

void add_effects(Cohort& cohort, const std::vector<JudgedRun>& runs,
                 const std::vector<std::optional<Slowdowns>>& own_losses, const RunList& peers) {
  using Key = std::tuple<Effect::Kind, Part, std::string>;
  std::map<Key, std::pair<std::vector<std::size_t>, std::vector<double>>> alike;
  for (const std::size_t machine : cohort.machines) {
    for (const Effect& effect : effects_on(runs[machine], own_losses[machine], peers)) {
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
    const Facts& facts = runs[machine].facts;
    auto cohort = std::ranges::find_if(cohorts, [&](const Cohort& one) {
      return same_driver(runs[one.machines[0]].facts, facts);
    });
    if (cohort == cohorts.end()) cohort = cohorts.insert(cohorts.end(), Cohort{driver_name(facts)});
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

std::optional<Slowdowns> lost_with_driver(RunList runs, const History& history,
                                          const Tolerance& tolerance) {
  const Facts& now = runs.back()->facts;
  std::erase_if(runs, [&](const JudgedRun* run) {
    return run->verdict == Verdict::error || run->verdict == Verdict::skipped ||
           value_of(run->facts, fact::gpu_uuid) != value_of(now, fact::gpu_uuid);
  });
  const auto upgrade = std::find_if(runs.rbegin(), runs.rend(), [&](const JudgedRun* run) {
                         return !same_driver(run->facts, now);
                       }).base();
  if (upgrade == runs.begin() || upgrade == runs.end()) return std::nullopt;
  RunList before;
  std::copy_if(runs.begin(), upgrade, std::back_inserter(before),
               [&](const JudgedRun* run) { return same_driver(run->facts, upgrade[-1]->facts); });
  before.erase(before.begin(),
               before.end() - std::min<std::ptrdiff_t>(std::ssize(before), usual_runs));
  // Later runs would show whatever else has happened since.
  const RunList after(upgrade,
                      upgrade + std::min<std::ptrdiff_t>(runs.end() - upgrade, least_runs));

  Slowdowns steps;
  std::set<std::string> dated;
  for (const LevelChange& change : history.changes) {
    if (!change.overlaps(before.front()->date, after.back()->date)) continue;
    dated.insert(change.arm);
    if (change.driver == driver_name(now) && change.change > 0) {
      steps[change.part].push_back(1 + change.change);
    }
  }
  // A history may be too short to date a loss that a comparison can show.
  return steps.empty() ? lost_between(before, after, tolerance, dated) : steps;
}

std::vector<Rollout> judge_rollout(const std::vector<JudgedRun>& runs,
                                   const std::vector<std::optional<Slowdowns>>& own_losses) {
  std::set<std::string> drivers = {unknown};
  for (const JudgedRun& run : runs) {
    drivers.insert({driver_name(run.facts), run.calibrated_driver.value_or(unknown)});
  }
  const auto slowed = [](const auto& loss) { return loss && !loss->empty(); };
  std::vector<Rollout> rollouts;
  if (drivers.size() <= 2 && std::ranges::none_of(own_losses, slowed)) return rollouts;
  for (const auto& group : peer_groups(runs)) {
    Rollout& cohorts = rollouts.emplace_back(cohorts_of(group, runs));
    RunList peers;
    for (const std::size_t machine : cohorts.back().machines) {
      const JudgedRun& run = runs[machine];
      if (peers.size() < usual_runs && !needs_attention(run.verdict)) peers.push_back(&run);
    }
    for (Cohort& cohort : cohorts) {
      add_effects(cohort, runs, own_losses, &cohort == &cohorts.back() ? RunList() : peers);
    }
  }
  return rollouts;
}

}  // namespace umgate
