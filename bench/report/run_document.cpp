#include <fmt/format.h>

#include <utility>

#include "report/labels.hpp"
#include "report/next_steps.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// A ratio can fail inside its bounds, which would look like a mistake unless the row said why.
std::string basis_cell(const JudgedRatio& ratio) {
  const std::string why = ratio.loss ? ratio.loss->why_inside() : "";
  return (ratio.bound ? basis_text(*ratio.bound) : "-") + (has_wide_margin(ratio) ? ", wide" : "") +
         (why.empty() ? "" : ", " + why);
}

std::vector<std::string> brief_cells(const JudgedRatio& ratio) {
  return {ratio.id,
          number_text(ratio.judged().value),
          ratio.bound ? range_text(*ratio.bound) : "-",
          basis_cell(ratio),
          time_text(ratio.numerator.seconds.value),
          rate_text(ratio.numerator.bytes, ratio.numerator.seconds.value)};
}

std::vector<std::string> whole_cells(const JudgedRatio& ratio) {
  std::vector<std::string> cells = brief_cells(ratio);
  cells.insert(cells.begin() + 2, {number_text(ratio.estimate.value), interval_text(ratio.estimate),
                                   ratio.could_miss ? percent_text(*ratio.could_miss) : "-"});
  cells.push_back(time_text(ratio.denominator.seconds.value));
  cells.push_back(rate_text(ratio.denominator.bytes, ratio.denominator.seconds.value));
  return cells;
}

std::vector<std::string> about_run(const JudgedRun& run, bool with_attributes) {
  std::vector<std::string> lines = {machine_text(run.facts)};
  std::vector<std::string> flags;
  for (const auto& [name, value] : attributes(run.facts)) {
    flags.push_back(fmt::format("{} {}", name, value));
  }
  if (with_attributes && !flags.empty()) {
    lines.push_back(join(flags));
    lines.push_back("paradigm: " + stated(run.facts, fact::paradigm));
  }
  if (run.calibrated_driver) lines.push_back(drivers_text(run));
  if (run.facts.contains(fact::against)) {
    // A library path that the other side has inherited by mistake shows only here.
    const bool alike = run.verdict == Verdict::pass && run.changes.empty();
    lines.push_back("against: " + run.facts.at(fact::against) +
                    (alike ? ", with no other driver library or toolkit seen" : ""));
  }
  lines.push_back("results: " + run.path.string());
  return lines;
}

}  // namespace

Section paired_section(const JudgedRun& run) {
  Table table{{"arm", ">change", ">margin", ">could miss", ">pairs", ">time", ">baseline"}};
  for (const auto& scenario : run.scenarios) {
    for (const auto& row : scenario.ratios) {
      if (!row.pairs || !row.measured()) continue;
      table.rows.push_back(
          {{title_of(scenario, row), change_text(1, row.estimate.value),
            percent_text(row.bound.value().range().max.value() - 1),
            percent_text(row.could_miss.value()), std::to_string(*row.pairs),
            time_text(row.numerator.seconds.value), time_text(row.denominator.seconds.value)},
           row.verdict});
    }
  }
  return {"Side by side", {}, std::move(table)};
}

Table ratio_table(const JudgedRun& run, const View& view) {
  Table table{{"scenario", "ratio", ">value", "bounds", "basis", ">numerator", ">GB/s"}};
  if (view.verbose) {
    table.headings.insert(table.headings.begin() + 3, {">median", "99% interval", ">could miss"});
    table.headings.insert(table.headings.end(), {">denominator", ">GB/s"});
  }
  for (const auto& scenario : run.scenarios) {
    std::string title = title_of(scenario);
    if (scenario.ratios.empty() && scenario.verdict == Verdict::pass) {
      table.rows.push_back({{title, "(data check)"}, Verdict::pass});
      table.rows.back().cells.resize(table.headings.size());
    }
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured() || ratio.pairs) continue;
      auto cells = view.verbose ? whole_cells(ratio) : brief_cells(ratio);
      cells.insert(cells.begin(), std::exchange(title, ""));
      table.rows.push_back({std::move(cells), ratio.verdict});
    }
  }
  return table;
}

Document document_of(const JudgedRun& run, const View& view) {
  Document document{"run", run.verdict, run.simulated, scope_text(run), tally_text(run)};
  document.one_screen = needs_attention(run.verdict) && !view.verbose;
  const auto problems = plain_problems(run, view);
  document.answer = {problem_section(problems), cause_section(run.causes),
                     change_section(run.changes), next_steps(run, problems, view)};
  document.about = about_run(run, !document.one_screen);
  if (document.one_screen) {
    document.tally += "; --verbose has the table";
  } else {
    document.details.push_back({"Ratios", {}, ratio_table(run, view)});
    document.details.push_back(paired_section(run));
  }
  if (view.verbose) {
    auto evidence = full_problems(run);
    std::erase_if(evidence, [](const Problem& problem) { return problem.ratio.empty(); });
    document.details.push_back({"Evidence", problem_section(evidence).items});
  }
  document.details.push_back(terms_section(run.coverage, view));
  document.details.push_back(list_section("Notes", notes_of(run, view)));
  return document;
}

}  // namespace umgate
