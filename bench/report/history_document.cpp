#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "judge/history.hpp"
#include "report/labels.hpp"
#include "report/next_steps.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::size_t runs_listed = 15;
constexpr std::size_t drivers_side_by_side = 6;
constexpr std::size_t troubled_runs_told = 5;

// A failure is stated once. Its slow arm stands for it, or else its ratio or its words.
using Told = std::set<std::string>;

std::vector<Problem> news_in(std::vector<Problem> problems,
                             const std::vector<const JudgedRatio*>& ratios, Told& told) {
  std::erase_if(problems, [&](const Problem& problem) {
    const auto ratio = std::ranges::find(ratios, problem.ratio, &JudgedRatio::id);
    if (ratio != ratios.end() && (*ratio)->loss)
      return !told.insert((*ratio)->slow_arm()->name).second;
    return !told.insert(problem.ratio.empty() ? problem.text : problem.ratio).second;
  });
  return problems;
}

std::vector<Problem> news_in(const JudgedRun& run, Told& told, const View& view) {
  std::vector<const JudgedRatio*> ratios;
  for (const Series& series : series_of({&run})) ratios.push_back(series.last);
  return news_in(plain_problems(run, view), ratios, told);
}

// Of a run before the newest, the first problem is enough to find it by.
Section earlier_problems(const Report& report, Told& told, const View& view) {
  Section section{"Earlier problems"};
  for (std::size_t index = report.runs.size() - 1; index-- > 0;) {
    if (!needs_attention(report.runs[index].verdict)) continue;
    const auto problems = news_in(report.runs[index], told, view);
    if (problems.empty() || problems[0].verdict == Verdict::improved) continue;
    if (section.items.size() == troubled_runs_told) {
      section.items.push_back({"Earlier runs had other problems too."});
      break;
    }
    section.items.push_back({report.labels[index] + ": " + problems[0].text, problems[0].verdict});
  }
  return section;
}

Section driver_section(const std::vector<RunList>& eras) {
  Table table{{"driver", "CUDA", "from", "to", ">runs", ">passed"}};
  for (const RunList& era : eras) {
    Verdict verdict = Verdict::not_measured;
    for (const JudgedRun* run : era) verdict = combined(verdict, run->verdict);
    const auto passed = std::ranges::count_if(era, is_green, &JudgedRun::verdict);
    table.rows.push_back({{driver_name(era.back()->facts), stated(era.back()->facts, fact::toolkit),
                           date_text(*era.front()), date_text(*era.back()),
                           std::to_string(era.size()), std::to_string(passed)},
                          verdict});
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

// Only what tells it from the other eras.
std::string era_title(const RunList& era, const std::vector<RunList>& eras) {
  const Facts& own = era.back()->facts;
  bool drivers = false;
  bool toolkits = false;
  for (const RunList& other : eras) {
    drivers |= !same_driver(own, other.back()->facts);
    toolkits |= stated(own, fact::toolkit) != stated(other.back()->facts, fact::toolkit);
  }
  const std::string toolkit = "CUDA " + stated(own, fact::toolkit);
  return drivers ? driver_name(own) + (toolkits ? ", " + toolkit : "") : toolkit;
}

Section ratios_by_driver(std::vector<RunList> eras) {
  if (eras.size() < 2) return {};
  if (eras.size() > drivers_side_by_side) {
    eras.erase(eras.begin(), eras.end() - drivers_side_by_side);
  }
  Table table{{"ratio"}};
  RunList runs;
  for (const RunList& era : eras) {
    table.headings.push_back('>' + era_title(era, eras));
    runs.insert(runs.end(), era.begin(), era.end());
  }
  table.headings.emplace_back(">last change");
  for (const Series& series : series_of(runs)) {
    std::vector<std::string> cells = {title_of(series.key)};
    double before = 0;
    double after = 0;
    std::size_t first = 0;
    for (const RunList& era : eras) {
      const auto values = series.levels(Term::ratio, first, first + era.size());
      first += era.size();
      before = std::exchange(after, values.empty() ? 0 : median(values));
      cells.push_back(values.empty() ? "-" : number_text(after));
    }
    cells.push_back(before > 0 && after > 0 ? change_text(before, after) : "-");
    table.rows.push_back({std::move(cells)});
  }
  return {"Median ratios by driver", {}, std::move(table)};
}

// The comparison's own document, as one section. Its verdict is not the history's.
Section latest_change_section(const Comparison& change, Told& told, const View& view) {
  const Document compared = document_of(change, view);
  Section section = list_section("Before against after", compared.about);
  section.items.push_back({compared.scope, change.verdict});
  std::vector<const JudgedRatio*> ratios;
  ratios.reserve(change.ratios.size());
  for (const ComparedRatio& pair : change.ratios) ratios.push_back(&pair.after);
  const auto problems = news_in(plain_problems(change, view), ratios, told);
  for (const Section& part :
       {problem_section(problems), problems.empty() ? Section() : cause_section(change.causes),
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
  const auto& changes = report.lives.front().history.changes;
  const JudgedRun& present = report.worse_today ? *report.worse_today : newest;
  const auto problems = plain_problems(present, view);
  Told told;
  news_in(present, told, view);
  // All that differs from the calibration would stand under suspicion, where the dates know better.
  document.answer = {level_change_section(report, view),
                     problem_section(problems),
                     cause_section(present.causes),
                     changes.empty() ? change_section(present.changes) : Section(),
                     next_steps(present, problems, view),
                     earlier_problems(report, told, view)};
  for (const LevelChange& change : changes) told.insert(change.arm);
  document.about = {
      fmt::format("History of {}, the newest with {}", runs, machine_text(newest.facts)),
      present.calibrated_driver ? drivers_text(present) : "no calibration applied",
      date_text(newest) + ", in " + newest.path.string()};
  const auto eras = eras_of(list_of(report.runs));
  document.details = {driver_section(eras), latest_runs(report, view),
                      trend_section("Ratios over time", report.trends.front(), std::string::npos),
                      ratios_by_driver(eras)};
  if (report.change) document.details.push_back(latest_change_section(*report.change, told, view));
  document.details.push_back(terms_section(newest.coverage, view));
  document.details.push_back(list_section("Notes on the newest run", notes_of(newest, view)));
  return document;
}

}  // namespace umgate
