#include "report/report.hpp"

#include <algorithm>
#include <array>

#include "judge/fleet.hpp"
#include "judge/history.hpp"
#include "report/labels.hpp"

namespace umgate {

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
  Report report;
  report.strict = request.strict;
  if (request.fleet || !request.expected.empty() || !one_machine(runs)) {
    Fleet fleet = judge_fleet(std::move(runs), request.expected, request.strict);
    report.kind = Report::Kind::fleet;
    report.verdict = fleet.verdict;
    report.runs = std::move(fleet.runs);
    report.labels = std::move(fleet.names);
    report.silent = std::move(fleet.silent);
    report.differences = find_differences(report.runs);
    report.rollouts = judge_rollout(report.runs);
  } else {
    report.verdict = worst(runs);
    for (const auto& run : runs) {
      report.labels.push_back(run.date.empty() ? run.path.string() : date_text(run));
    }
    if (runs.size() > 1) {
      report.kind = Report::Kind::history;
      report.change = latest_change(runs, request.tolerance, request.strict);
    }
    report.runs = std::move(runs);
  }
  report.simulated = std::ranges::any_of(report.runs, &JudgedRun::simulated);
  return report;
}

}  // namespace umgate
