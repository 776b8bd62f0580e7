#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "report/fleet.hpp"
#include "report/labels.hpp"
#include "support/formatting.hpp"

namespace umgate {

std::string_view name_of(Report::Kind kind) {
  constexpr std::array names = {"run", "history", "fleet"};
  return names.at(static_cast<std::size_t>(kind));
}

Report make_report(std::vector<JudgedRun> runs, bool fleet,
                   const std::vector<std::string>& expected) {
  std::ranges::stable_sort(runs, {}, &JudgedRun::date);
  Report report;
  if (fleet || !expected.empty() || !one_machine(runs)) {
    report = gather_fleet(std::move(runs), expected);
  } else {
    report.kind = runs.size() == 1 ? Report::Kind::run : Report::Kind::history;
    for (const auto& run : runs) {
      report.labels.push_back(run.date.empty() ? run.path.string() : date_text(run));
    }
    report.runs = std::move(runs);
  }
  report.verdict = report.silent.empty() ? worst(report.runs) : Verdict::error;
  report.simulated = std::ranges::any_of(report.runs, &JudgedRun::simulated);
  return report;
}

std::string subject_text(const Report& report) {
  if (report.kind == Report::Kind::run) return machine_text(report.runs.front().facts);
  if (report.kind == Report::Kind::history) {
    return fmt::format("History of {}, the newest with {}", counted(report.runs.size(), "run"),
                       machine_text(report.runs.back().facts));
  }
  std::vector<std::string> models;
  for (const auto& run : report.runs) add_once(models, value_of(run.facts, fact::gpu_name));
  return fmt::format("Fleet of {}{}{}", report.runs.size() + report.silent.size(),
                     models.empty() ? "" : ": ", join(models));
}

std::string tally_text(const Report& report) {
  if (report.kind == Report::Kind::run) return tally_text(report.runs.front());
  std::map<Verdict, std::size_t, GravestFirst> counts;
  for (const auto& run : report.runs) ++counts[run.verdict];
  std::vector<std::string> parts;
  if (!report.silent.empty()) parts.push_back(fmt::format("{} sent nothing", report.silent.size()));
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  if (report.kind == Report::Kind::history) {
    return fmt::format("runs: {}; the newest: {}", join(parts),
                       name_of(report.runs.back().verdict));
  }
  return "machines: " + join(parts) +
         (report.differences.empty()
              ? ""
              : "; " + counted(report.differences.size(), "difference") + " between peers");
}

std::vector<Problem> concerns(const JudgedRun& run) {
  if (!judged_nothing(run.verdict)) return problems(run);
  return {{run.verdict, "nothing was judged: " + run.reason}};
}

Problem silence_of(const std::string& machine) {
  return {Verdict::error, machine + ": sent nothing; check that its job ran and kept its results"};
}

}  // namespace umgate
