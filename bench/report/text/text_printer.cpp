#include "report/text/text_printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/labels.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "report/text/terminal.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string line(const std::string& text) { return inert(text) + '\n'; }

constexpr std::size_t hanging_indent = 4;

// A break in a command is one that the shell joins again.
std::string command_lines(const Item& item, const View& view) {
  std::string text = inert(item.text) + ':';
  std::size_t column = text.size();
  for (const auto& piece : item.command) {
    if (!view.verbose && column + piece.size() + 3 > screen_columns) {
      text += " \\\n" + std::string(hanging_indent - 1, ' ');
      column = hanging_indent - 1;
    }
    text += ' ' + piece;
    column += piece.size() + 1;
  }
  return text + '\n';
}

std::string item_lines(const Item& item, const View& view) {
  if (!item.command.empty()) return command_lines(item, view);
  const std::string_view verdict = item.verdict ? name_of(*item.verdict) : "";
  const std::string whole =
      inert(item.verdict ? fmt::format("{}: {}", verdict, item.text) : item.text);
  std::string text;
  if (view.verbose) {
    text = whole + '\n';
  } else {
    // Made inert again, since what was harmless within a line may not be at the start of one.
    for (const auto& part : wrapped(whole, screen_columns, hanging_indent, true))
      text += line(part);
  }
  return item.verdict ? painted(*item.verdict, view.colour) + text.substr(verdict.size()) : text;
}

std::string table_text(const Table& table, bool colour) {
  if (table.rows.empty()) return "";
  std::vector<std::string> headings = table.headings;
  if (table.rows.front().verdict) headings.emplace_back("verdict");
  TextTable aligned(std::move(headings));
  for (const auto& row : table.rows) {
    aligned.add(row.cells, row.verdict ? painted(*row.verdict, colour) : "");
  }
  return aligned.text();
}

std::string verdict_line(Verdict verdict, const std::string& scope, bool simulated, bool colour) {
  return fmt::format("verdict: {} ({}{})\n", painted(verdict, colour), inert(scope),
                     simulated ? "; simulated" : "");
}

}  // namespace

std::string sections_text(const std::vector<Section>& sections, const View& view) {
  std::string text;
  for (const Section& section : sections) {
    if (section.empty()) continue;
    if (!text.empty()) text += '\n';
    if (!section.table.rows.empty() && !section.heading.empty()) text += line(section.heading);
    for (const Item& item : section.items) text += item_lines(item, view);
    text += table_text(section.table, view.colour);
  }
  return text;
}

std::string document_text(Document document, const View& view) {
  return fitted(std::move(document), [&](const Document& shown) {
    std::vector<Section> sections = shown.answer;
    sections.push_back(list_section("", shown.about));
    sections.insert(sections.end(), shown.details.begin(), shown.details.end());
    sections.push_back(list_section("", {shown.tally}));
    return (shown.simulated ? line(simulated_mark) : "") + sections_text(sections, view) +
           verdict_line(shown.verdict, shown.scope, shown.simulated, view.colour);
  });
}

std::string report_text(const Report& report, const View& view) {
  return document_text(document_of(report, view), view);
}

std::string run_text(const JudgedRun& run, const View& view) {
  return document_text(document_of(run, view), view);
}

std::string runs_text(const std::vector<JudgedRun>& runs, const View& view) {
  if (runs.size() == 1) return run_text(runs.front(), view);
  std::string text;
  for (const auto& run : runs) text += run_text(run, view) + '\n';
  return text + verdict_line(worst(runs),
                             "the worst of " + counted(runs.size(), "run") + gaps_text(runs),
                             std::ranges::any_of(runs, &JudgedRun::simulated), view.colour);
}

std::string comparison_text(const Comparison& comparison, const View& view) {
  return document_text(document_of(comparison, view), view);
}

std::string info_text(const JudgedRun& run) {
  std::string text = run.simulated ? line(simulated_mark) : "";
  text += line(machine_text(run.facts));
  TextTable flags({"attribute", "value"});
  for (const auto& [name, value] : attributes(run.facts)) flags.add({name, value});
  if (flags.empty()) return text;
  flags.add({"paradigm", value_of(run.facts, fact::paradigm)});
  TextTable rest({"environment", "value"});
  for (const auto& [key, value] : run.facts) {
    // The module's dozens of parameters are left to --format json; no load was put on the link.
    if (key.starts_with("attribute.") || key.starts_with("uvm.")) continue;
    if (key != fact::paradigm && key != fact::link_loaded) rest.add({key, value});
  }
  text += '\n' + flags.text() + '\n' + rest.text();
  if (!run.changes.empty()) {
    text += "\nsince the calibration\n" + sections_text({change_section(run.changes)}, {true});
  }
  text += "\nthreshold files, the nearest first\n";
  for (const auto& file : run.threshold_files()) text += line("  " + file.string());
  return text;
}

std::string ctest_measurements(const JudgedRun& run) {
  std::string text;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured()) continue;
      // A declared ratio's name holds nothing that XML would need escaped.
      text += fmt::format(
          "<CTestMeasurement type=\"numeric/double\" name=\"{}{}\">{:.6g}</CTestMeasurement>\n",
          run.simulated ? "simulated " : "", title_of(scenario, ratio), ratio.estimate.value);
    }
  }
  return text;
}

}  // namespace umgate
