#include "judge/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "judge/attempt.hpp"
#include "judge/diagnosis.hpp"
#include "judge/standing.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// Whether `later` is a newer try at the same work. Files without dates have no order.
bool supersedes(const JudgedRun& later, const JudgedRun& earlier) {
  return !earlier.date.empty() && earlier.date < later.date &&
         value_of(later.facts, fact::program) == value_of(earlier.facts, fact::program);
}

void name_shortfall(const JudgedRun& before, JudgedRun& newest, bool strict) {
  // Imported files that are named together are often parts of one run, and not tries at it.
  if (!supersedes(newest, before) || !before.facts.contains(fact::gpu_uuid) ||
      newest.verdict == Verdict::error) {
    return;
  }
  std::vector<std::string> gone;
  for (const JudgedScenario& scenario : before.scenarios) {
    // One that is there and was skipped gives its own reason.
    if (!judged_nothing(scenario.verdict) &&
        std::ranges::count(newest.scenarios, scenario.name, &JudgedScenario::name) == 0) {
      add_once(gone, scenario.name);
    }
  }
  if (gone.empty()) return;
  const std::string text = "in the run before, and not in the newest: " + join(gone);
  if (strict) {
    add_problem(newest, {Verdict::fail, text});
  } else {
    newest.notes.push_back(text);
  }
}

// Its times still count for the history.
void set_aside(JudgedRun& run) {
  // A run that is shown as it was made stays so.
  if (run.verdict_today) {
    run.verdict_today = Verdict::reported;
    return;
  }
  run.verdict = Verdict::reported;
  run.reason = "its card has been replaced";
  run.problems.clear();
  run.causes.clear();
  for (JudgedScenario& scenario : run.scenarios) {
    scenario.verdict = Verdict::reported;
    scenario.reason = run.reason;
    for (JudgedRatio& ratio : scenario.ratios) {
      ratio.verdict = ratio.measured() ? Verdict::reported : Verdict::not_measured;
    }
  }
}

// Whether the ratio misses only what was calibrated after its run.
bool misses_in_hindsight(const JudgedRatio& ratio, const JudgedScenario& scenario,
                         const JudgedRun& run) {
  const auto later = [&](const Bound& bound) {
    return bound.is<Calibrated>() && bound.baseline()->date > run.date;
  };
  if (!needs_attention(ratio.verdict) || !ratio.measured() || !ratio.bound || !later(*ratio.bound))
    return false;
  Declaration declared;
  declared.sized = scenario.sized;
  declared.revision = scenario.revision;
  const auto match = run.bounds.find(ratio.id, declared, scenario.size, ratio.entries);
  return std::ranges::all_of(match.bounds, [&](const Bound& bound) {
    return later(bound) || standings_of(ratio, {ratio}, bound, {}).front().good();
  });
}

void drop_hindsight(JudgedRun& run) {
  bool dropped = false;
  for (JudgedScenario& scenario : run.scenarios) {
    for (JudgedRatio& ratio : scenario.ratios) {
      if (!scenario.reason.empty() || !misses_in_hindsight(ratio, scenario, run)) continue;
      ratio.verdict = Verdict::reported;
      ratio.note = "it was calibrated after this run";
      ratio.bound.reset();
      ratio.loss.reset();
      conclude(scenario);
      dropped = true;
    }
  }
  if (!dropped) return;
  run.verdict = Verdict::reported;
  for (const auto& scenario : run.scenarios) run.verdict = combined(run.verdict, scenario.verdict);
  for (const auto& problem : run.problems) run.verdict = combined(run.verdict, problem.verdict);
  run.causes = diagnose(run);
}

// A pool hands out another GPU each time, so it is silent only if all of its GPUs are.
std::string pool_of(const JudgedRun& run) {
  return value_of(run.facts, fact::gpu_count) == "1" ? value_of(run.facts, fact::machine) : "";
}

// A run that a wrong clock dated in the future would hide a silence until that day.
std::string age_text(const std::optional<double>& age) {
  if (!age) return "its newest run has no date in UTC, so it cannot meet --max-age";
  if (*age < 0) return "its newest run is dated in the future, so it cannot meet --max-age";
  return fmt::format("silent for {:.1f} days, which is over --max-age", *age / seconds_a_day);
}

Verdict present_verdict(const JudgedRun& run) { return run.verdict_today.value_or(run.verdict); }

}  // namespace

void excuse_the_past(const Machine& machine, std::vector<JudgedRun>& runs) {
  for (std::size_t index = 0; index < machine.places.size(); ++index) {
    JudgedRun& run = runs[machine.places[index]];
    if (index < machine.removed) {
      set_aside(run);
    } else if (!run.verdict_today && run.facts.contains(fact::gpu_uuid) &&
               supersedes(runs[machine.places.back()], run)) {
      drop_hindsight(run);
    }
  }
}

std::vector<std::size_t> let_newest_answer(const std::vector<Machine>& machines,
                                           std::vector<JudgedRun>& runs, const Demands& demands) {
  std::map<std::string, std::string> last_heard;
  for (const JudgedRun& run : runs) {
    std::string& date = last_heard[pool_of(run)];
    date = std::max(date, run.date);
  }
  std::vector<std::size_t> too_old;
  for (const Machine& machine : machines) {
    const auto& [name, places, removed, expected] = machine;
    JudgedRun& newest = runs[places.back()];
    if (places.size() > removed + 1) {
      name_shortfall(runs[places[places.size() - 2]], newest, demands.strict);
    }
    excuse_the_past(machine, runs);
    if (!demands.max_age) continue;
    const std::string pool = pool_of(newest);
    // A member of a pool that is expected by a name of its own must answer for itself.
    const bool pooled = !pool.empty() && (expected.empty() || expected == pool);
    const auto age = seconds_between(pooled ? last_heard[pool] : newest.date, demands.now);
    if (age && std::abs(*age) <= *demands.max_age) continue;
    too_old.push_back(places.back());
    add_problem(newest, {Verdict::error, age_text(age)});
  }
  return too_old;
}

void add_problem(JudgedRun& run, Problem problem) {
  run.verdict = combined(run.verdict, problem.verdict);
  if (run.verdict_today) run.verdict_today = combined(*run.verdict_today, problem.verdict);
  run.problems.push_back(std::move(problem));
}

Verdict worst(const std::vector<JudgedRun>& runs) {
  std::vector<bool> outdated(runs.size());
  for (const Machine& machine : histories_of(runs)) {
    const JudgedRun& newest = runs[machine.places.back()];
    if (!judged_nothing(present_verdict(newest))) continue;
    for (const std::size_t place : machine.places) {
      outdated[place] =
          supersedes(newest, runs[place]) && runs[place].facts.contains(fact::gpu_uuid);
    }
  }
  Verdict verdict = Verdict::not_measured;
  for (std::size_t place = 0; place < runs.size(); ++place) {
    const Verdict own = present_verdict(runs[place]);
    if (!outdated[place] || needs_attention(own)) verdict = combined(verdict, own);
  }
  return verdict;
}

}  // namespace umgate
