#include <fmt/format.h>

#include <algorithm>

#include "judge/history.hpp"
#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::size_t runs_listed = 15;
constexpr std::size_t drivers_side_by_side = 6;
constexpr std::size_t troubled_runs_told = 5;

// Of a run before the newest, the first problem is enough to find it by.
Section earlier_problems(const Report& report, const View& view) {
  Section section{"Earlier problems"};
  std::size_t troubled = 0;
  for (std::size_t index = report.runs.size() - 1; index-- > 0;) {
    const JudgedRun& run = report.runs[index];
    if (!needs_attention(run.verdict) || ++troubled > troubled_runs_told) continue;
    const auto problems = plain_problems(run, view);
    if (problems.empty()) continue;
    section.items.push_back({report.labels[index] + ": " + problems[0].text, problems[0].verdict});
  }
  if (troubled > troubled_runs_told) {
    section.items.push_back(
        {counted(troubled - troubled_runs_told, "earlier run") + " did not pass either."});
  }
  return section;
}

Section driver_section(const Report& report, const std::vector<Era>& eras) {
  Table table{{"driver", "CUDA", "from", "to", ">runs", ">passed"}};
  for (const Era& era : eras) {
    table.rows.push_back(
        {{era.driver, era.toolkit, report.labels[era.first], report.labels[era.end - 1],
          std::to_string(era.end - era.first), std::to_string(era.passed)},
         era.verdict});
  }
  return {"Drivers, each with its worst verdict", {}, std::move(table)};
}

Section latest_runs(const Report& report, const View& view) {
  const std::size_t all = report.runs.size();
  const std::size_t shown = view.verbose ? all : std::min(all, runs_listed);
  Table table{{"date", "driver", "calibrated on", "ratios passed"}};
  for (std::size_t index = all - shown; index < all; ++index) {
    const JudgedRun& run = report.runs[index];
    table.rows.push_back({{report.labels[index], driver_name(run.facts),
                           run.calibrated_driver.value_or("-"), passed_text(run)},
                          run.verdict});
  }
  return {shown < all ? fmt::format("The latest {} runs", shown) : "Runs", {}, std::move(table)};
}

Section ratios_by_driver(const std::vector<JudgedRun>& runs, std::vector<Era> eras) {
  if (eras.size() > drivers_side_by_side) {
    eras.erase(eras.begin(), eras.end() - drivers_side_by_side);
  }
  Table table{{"ratio"}};
  for (const Era& era : eras) table.headings.push_back('>' + era.driver);
  if (eras.size() > 1) table.headings.emplace_back(">last change");
  for (const Series& series : series_of(runs)) {
    std::vector<std::string> cells = {title_of(series.key)};
    double before = 0;
    double after = 0;
    for (const Era& era : eras) {
      const auto values = series.values(era.first, era.end);
      before = after;
      after = values.empty() ? 0 : median(values);
      cells.push_back(values.empty() ? "-" : number_text(after));
    }
    if (eras.size() > 1)
      cells.push_back(before > 0 && after > 0 ? change_text(before, after) : "-");
    table.rows.push_back({std::move(cells)});
  }
  return {"Median ratios by driver", {}, std::move(table)};
}

// The comparison's own document, as one section. Its verdict is not the history's.
Section latest_change_section(const Comparison& change, const View& view) {
  const Document compared = document_of(change, view);
  Section section = list_section("Before against after", compared.about);
  section.items.push_back({compared.scope, change.verdict});
  for (const Section& part :
       {problem_section(plain_problems(change, view)), cause_section(change.causes),
        change_section(change.changes), list_section("", change.notes)}) {
    section.items.insert(section.items.end(), part.items.begin(), part.items.end());
  }
  if (view.verbose) section.table = compared_ratio_table(change, view);
  return section;
}

std::string history_tally(const Report& report) {
  std::vector<Verdict> kept;
  std::vector<Verdict> today;
  for (const JudgedRun& run : report.runs) {
    kept.push_back(run.verdict);
    today.push_back(run.verdict_today.value_or(run.verdict));
  }
  return fmt::format("runs: {}; the newest: {}{}", tally_text(kept), name_of(kept.back()),
                     kept == today ? "" : "; by today's thresholds: " + tally_text(today));
}

}  // namespace

Document history_document(const Report& report, const View& view) {
  const JudgedRun& newest = report.runs.back();
  const std::string runs = counted(report.runs.size(), "run");
  const bool rejudged = std::ranges::any_of(report.runs, [](const JudgedRun& run) {
    return run.verdict_today.value_or(run.verdict) != run.verdict;
  });
  Document document{"history", report.verdict, report.simulated,
                    "the worst of " + runs + (rejudged ? " by today's thresholds" : "") +
                        gaps_text(report.runs, report.first_current()),
                    history_tally(report)};
  document.answer = document_of(newest, view).answer;
  document.answer.push_back(earlier_problems(report, view));
  document.about = {
      fmt::format("History of {}, the newest with {}", runs, machine_text(newest.facts)),
      newest.calibrated_driver ? drivers_text(newest) : "no calibration applied",
      date_text(newest) + ", in " + newest.path.string()};
  const auto eras = eras_of(report.runs);
  document.details = {driver_section(report, eras), latest_runs(report, view),
                      ratios_by_driver(report.runs, eras)};
  if (report.change) document.details.push_back(latest_change_section(*report.change, view));
  document.details.push_back(terms_section(newest.coverage, view));
  document.details.push_back(list_section("Notes on the newest run", notes_of(newest, view)));
  return document;
}

}  // namespace umgate
