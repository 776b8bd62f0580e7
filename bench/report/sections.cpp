#include "report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/history.hpp"
#include "report/labels.hpp"
#include "report/series.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::size_t runs_listed = 15;
constexpr std::size_t drivers_side_by_side = 6;
constexpr std::size_t troubled_runs_told = 5;

void write_trouble(Page& page, std::vector<Problem> findings, const std::vector<Cause>& causes) {
  if (findings.empty() && causes.empty()) return;
  std::ranges::stable_sort(findings, GravestFirst(), &Problem::verdict);
  const bool gains = std::ranges::all_of(
      findings, [](const Problem& finding) { return finding.verdict == Verdict::improved; });
  page.heading(gains && causes.empty() ? "Gains" : "Problems");
  page.causes(causes);
  page.problems(findings);
}

void write_notes(Page& page, const std::vector<std::string>& notes,
                 const std::vector<FactChange>& changes, const char* before) {
  if (!changes.empty()) page.heading("What changed");
  page.table(change_table(changes, before));
  if (!notes.empty()) page.heading("Notes");
  page.list(notes);
}

// "12 of 14": a run that judged little must not look like one that judged everything.
std::string passed_text(const JudgedRun& run) {
  std::size_t judged = 0;
  std::size_t passed = 0;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      judged += !judged_nothing(ratio.verdict) ? 1 : 0;
      passed += ratio.verdict == Verdict::pass || ratio.verdict == Verdict::improved ? 1 : 0;
    }
  }
  return fmt::format("{} of {}{}", passed, judged, run.missing.empty() ? "" : ", partial run");
}

Table ratios_by_driver(const std::vector<JudgedRun>& runs, std::vector<Era> eras) {
  if (eras.size() > drivers_side_by_side)
    eras.erase(eras.begin(), eras.end() - drivers_side_by_side);
  Table table{{"ratio"}};
  for (const Era& era : eras) table.headings.push_back('>' + era.driver);
  if (eras.size() > 1) table.headings.emplace_back(">last change");
  for (const Series& series : series_of(runs)) {
    std::vector<std::string> cells = {series.title};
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
  return table;
}

}  // namespace

Table ratio_table(const JudgedRun& run) {
  Table table{{"scenario", "ratio", ">value", "99% interval", "bounds", "basis", ">numerator",
               ">denominator"}};
  for (const auto& scenario : run.scenarios) {
    std::string title = title_of(scenario);
    if (scenario.ratios.empty() && scenario.verdict == Verdict::pass) {
      table.rows.push_back({{title, "(data check)", "", "", "", "", "", ""}, Verdict::pass});
    }
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured()) continue;
      table.rows.push_back(
          {{std::exchange(title, ""), ratio.id, number_text(ratio.estimate.value),
            interval_text(ratio.estimate), ratio.bound ? range_text(*ratio.bound) : "-",
            ratio.bound ? basis_text(*ratio.bound) : "-", time_text(ratio.numerator.seconds.value),
            time_text(ratio.denominator.seconds.value)},
           ratio.verdict});
    }
  }
  return table;
}

Table change_table(const std::vector<FactChange>& changes, const char* before) {
  Table table{{"environment", before, "now"}};
  for (const auto& change : changes) {
    table.rows.push_back({{change.key, change.before, change.after}});
  }
  return table;
}

void write_problems(Page& page, const Report& report) {
  const bool history = report.kind == Report::Kind::history;
  std::vector<Problem> findings;
  std::vector<Cause> causes;
  findings.reserve(report.silent.size());
  for (const auto& name : report.silent) findings.push_back(silence_of(name));
  std::size_t troubled = 0;
  for (std::size_t count = 0; count < report.runs.size(); ++count) {
    const std::size_t index = history ? report.runs.size() - 1 - count : count;
    const JudgedRun& run = report.runs[index];
    // The newest run is told in full. Of the others, the first problem is enough to find them by.
    const bool earlier = history && count > 0;
    if (earlier && (!needs_attention(run.verdict) || ++troubled > troubled_runs_told)) continue;
    const std::string where = report.kind == Report::Kind::run ? "" : report.labels[index] + ": ";
    for (const auto& [verdict, text, about] : concerns(run)) {
      if (earlier && verdict != run.verdict) continue;
      findings.push_back({verdict, where + text});
      if (earlier) break;
    }
    if (earlier) continue;
    for (Cause cause : run.causes) {
      if (report.kind == Report::Kind::fleet) cause.headline.insert(0, where);
      causes.push_back(std::move(cause));
    }
  }
  write_trouble(page, std::move(findings), causes);
  if (troubled > troubled_runs_told) {
    page.paragraph(counted(troubled - troubled_runs_told, "earlier run") + " did not pass either.");
  }
}

void write_problems(Page& page, const Comparison& comparison) {
  write_trouble(page, problems(comparison), comparison.causes);
}

void write_remarks(Page& page, const JudgedRun& run) {
  write_notes(page, remarks(run), run.changes, "calibrated");
}

void write_remarks(Page& page, const Comparison& comparison) {
  write_notes(page, comparison.notes, comparison.changes, "before");
}

void write_fleet(Page& page, const Report& report) {
  Table table{{"machine", "GPU", "driver", "calibrated on", "CUDA", "date", "ratios passed"}};
  for (const auto& name : report.silent) {
    table.rows.push_back({{name, "-", "-", "-", "-", "-", "sent nothing"}, Verdict::error});
  }
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    table.rows.push_back(
        {{report.labels[index],
          stated(run.facts, fact::gpu_name) + (run.simulated ? " (simulated)" : ""),
          stated(run.facts, fact::driver), run.calibrated_driver.value_or("-"),
          stated(run.facts, fact::toolkit), date_text(run).substr(0, 10), passed_text(run)},
         run.verdict});
  }
  page.heading("Machines");
  page.table(std::move(table));

  if (!report.differences.empty()) page.heading("Differences between peers");
  std::vector<std::string> differences;
  std::ranges::transform(report.differences, std::back_inserter(differences), &Difference::text);
  page.list(differences);
}

void write_history(Page& page, const Report& report) {
  const auto& runs = report.runs;
  const auto eras = eras_of(runs);
  Table drivers{{"driver", "CUDA", "from", "to", ">runs", ">passed"}};
  for (const Era& era : eras) {
    Verdict verdict = Verdict::not_measured;
    std::size_t passed = 0;
    for (std::size_t index = era.first; index < era.end; ++index) {
      verdict = combined(verdict, runs[index].verdict);
      passed += runs[index].verdict == Verdict::pass ? 1 : 0;
    }
    drivers.rows.push_back(
        {{era.driver, era.toolkit, report.labels[era.first], report.labels[era.end - 1],
          std::to_string(era.end - era.first), std::to_string(passed)},
         verdict});
  }
  page.heading("Drivers, each with its worst verdict");
  page.table(std::move(drivers));

  Table latest{{"date", "driver", "calibrated on", "ratios passed"}};
  for (std::size_t index = runs.size() - std::min(runs.size(), runs_listed); index < runs.size();
       ++index) {
    const JudgedRun& run = runs[index];
    latest.rows.push_back({{report.labels[index], stated(run.facts, fact::driver),
                            run.calibrated_driver.value_or("-"), passed_text(run)},
                           run.verdict});
  }
  page.heading(runs.size() > runs_listed ? fmt::format("The latest {} runs", runs_listed) : "Runs");
  page.table(std::move(latest));

  Table ratios = ratios_by_driver(runs, eras);
  if (!ratios.rows.empty()) page.heading("Median ratios by driver");
  page.table(std::move(ratios));
}

std::vector<std::string> about_lines(const Report& report) {
  std::vector<std::string> lines = {subject_text(report)};
  if (report.kind == Report::Kind::fleet) return lines;
  const JudgedRun& run = report.runs.back();
  lines.push_back(run.calibrated_driver ? drivers_text(run) : "no calibration applied");
  if (run.facts.contains(fact::paradigm))
    lines.push_back("paradigm: " + run.facts.at(fact::paradigm));
  lines.push_back(date_text(run) + ", in " + run.path.string());
  return lines;
}

std::vector<std::string> sides_of(const Comparison& comparison) {
  const auto side = [](const char* name, const JudgedRun& first, std::size_t runs) {
    return fmt::format("{}: {} ({})", name, machine_text(first.facts), counted(runs, "run"));
  };
  return {side("before", comparison.before, comparison.runs_before),
          side("after", comparison.after, comparison.runs_after)};
}

}  // namespace umgate
