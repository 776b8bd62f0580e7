#include "report/report.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "report/labels.hpp"
#include "support/dates.hpp"

namespace umgate {
namespace {

constexpr std::size_t trend_periods = 8;

MachineLife life_of(const Machine& machine, const RunList& runs, const ReportRequest& request) {
  MachineLife life{read_history(runs, request.tolerance)};
  if (machine.removed > 0) life.new_card = runs[machine.removed]->date;
  if (const auto files = runs.back()->bounds.calibrations(); !files.empty()) {
    life.calibrated = files.front()->calibration.value().date;
    if (const auto age = seconds_between(life.calibrated, request.demands.now)) {
      life.calibration_age = std::max(0.0, *age / seconds_a_day);
    }
  }
  return life;
}

Report history_report(const Machine& machine, std::vector<JudgedRun> runs,
                      const ReportRequest& request) {
  Report report;
  const RunList list = machine.runs_in(runs);
  MachineLife& life = report.lives.emplace_back(life_of(machine, list, request));
  if (runs.size() > 1) {
    report.kind = Report::Kind::history;
    report.trends = {trend_of(list, trend_periods)};
    report.change = latest_change(list, life.history, request.tolerance, request.demands.strict);
    report.worse_today = runs.back();
    if (request.restore) {
      for (std::size_t index = 0; index < machine.removed; ++index) {
        runs[index].verdict_today = runs[index].verdict;
      }
      excuse_the_past(machine, runs);
      request.restore(runs);
    }
    if (!outweighs(report.worse_today->verdict, runs.back().verdict)) report.worse_today.reset();
  }
  life.too_old = !let_newest_answer({machine}, runs, request.demands).empty();
  report.verdict = worst(runs);
  for (const auto& run : runs) {
    report.labels.push_back(run.date.empty() ? run.path.string() : date_text(run));
  }
  report.runs = std::move(runs);
  return report;
}

// The passes of the other machines must not cover for one that has shown nothing.
void require_a_verdict(JudgedRun& run, bool expected, bool strict) {
  // A job that died after reading the attributes has left a folder, and still sent no result.
  if (expected && run.verdict == Verdict::not_measured) {
    add_problem(run, {Verdict::error, "sent nothing to judge in " + run.path.string()});
  } else if (strict && run.verdict == Verdict::reported) {
    add_problem(run, {Verdict::error, "no ratio has a bound in " + run.path.string()});
  }
}

std::vector<Trend> trends_by_model(const std::vector<Machine>& machines,
                                   const std::vector<JudgedRun>& runs) {
  std::vector<bool> has_past(runs.size());
  for (const Machine& machine : machines)
    has_past[machine.places.back()] = machine.places.size() > 1;
  std::vector<Trend> trends;
  for (const auto& group : peer_groups(runs)) {
    if (std::ranges::none_of(group, [&](std::size_t place) { return has_past[place]; })) continue;
    Trend trend = trend_of(Machine{"", group}.runs_in(runs), trend_periods);
    if (!trend.rows.empty()) trends.push_back(std::move(trend));
  }
  return trends;
}

Report fleet_report(std::vector<JudgedRun> runs, const ReportRequest& request) {
  Report report;
  report.kind = Report::Kind::fleet;
  const auto machines = machines_of(runs, request.expected);
  report.trends = trends_by_model(machines, runs);
  std::vector<std::optional<Slowdowns>> losses;
  for (const Machine& machine : machines) {
    const RunList list = machine.runs_in(runs);
    const History& history = report.lives.emplace_back(life_of(machine, list, request)).history;
    losses.push_back(lost_with_driver(list, history, request.tolerance));
  }
  const auto too_old = let_newest_answer(machines, runs, request.demands);
  std::set<std::string> unheard(request.expected.begin(), request.expected.end());
  std::set<std::size_t> newcomers;
  for (const Machine& machine : machines) {
    MachineLife& life = report.lives[report.runs.size()];
    life.too_old = std::ranges::count(too_old, machine.places.back()) > 0;
    if (!life.new_card.empty() && life.calibrated.empty()) newcomers.insert(report.runs.size());
    JudgedRun& run = report.runs.emplace_back(std::move(runs[machine.places.back()]));
    require_a_verdict(run, !machine.expected.empty(), request.demands.strict);
    unheard.erase(machine.expected);
    report.labels.push_back(machine.name);
    report.verdict = combined(report.verdict, run.verdict);
  }
  report.silent.assign(unheard.begin(), unheard.end());
  if (!unheard.empty()) report.verdict = Verdict::error;
  report.differences = find_differences(report.runs, newcomers);
  report.rollouts = judge_rollout(report.runs, losses);
  return report;
}

}  // namespace

std::string_view name_of(Report::Kind kind) {
  constexpr std::array names = {"run", "history", "fleet"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string machine_name_of(const Report& report, std::size_t run) {
  if (report.kind == Report::Kind::fleet) return report.labels[run];
  const Facts& facts = report.runs[run].facts;
  return value_of(facts, facts.contains(fact::machine) ? fact::machine : fact::host);
}

Report make_report(std::vector<JudgedRun> runs, const ReportRequest& request) {
  std::ranges::stable_sort(runs, {}, &JudgedRun::date);
  const auto machines = histories_of(runs);
  Report report = request.fleet || !request.expected.empty() || machines.size() != 1
                      ? fleet_report(std::move(runs), request)
                      : history_report(machines.front(), std::move(runs), request);
  report.strict = request.demands.strict;
  report.simulated = std::ranges::any_of(report.runs, &JudgedRun::simulated);
  return report;
}

}  // namespace umgate
