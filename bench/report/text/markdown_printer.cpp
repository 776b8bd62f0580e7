#include "report/text/markdown_printer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "report/comparison_document.hpp"
#include "report/labels.hpp"
#include "report/sections.hpp"
#include "report/text/escape.hpp"
#include "report/text/terminal.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// GitHub drops a step's whole summary past 1 MiB. The rest is room for what the step adds.
constexpr std::size_t summary_limit = 1000000;

std::string marked(Verdict verdict) {
  constexpr std::array signs = {"➖", "➖", "➖", "✅", "✅", "⚠️", "❌", "❌"};
  return fmt::format("{} {}", signs.at(static_cast<std::size_t>(verdict)), name_of(verdict));
}

std::string item_markdown(const Item& item, const View& view) {
  std::string text = markdown(item.text);
  if (item.prominent) text = "**" + text + "**";
  if (item.verdict) text = fmt::format("**{}**: {}", marked(*item.verdict), text);
  if (!item.command.empty()) text += ": `" + join(item.command, " ") + '`';
  // The page looks the same either way. The breaks are for whoever reads the file itself.
  return (view.verbose ? "- " + text : join(wrapped("- " + text, screen_columns, 2, false), "\n")) +
         '\n';
}

std::string section_markdown(const Section& section, const View& view) {
  if (section.empty()) return "";
  std::string text = "\n### " + markdown(section.heading) + '\n';
  for (const Item& item : section.items) text += item_markdown(item, view);
  return section.table.rows.empty() ? text : text + '\n' + table_markdown(section.table);
}

std::string page_markdown(const Document& document, const View& view) {
  std::string text = fmt::format("## umgate: {}{}\n", marked(document.verdict),
                                 document.simulated ? " (simulated)" : "");
  if (document.simulated) text += fmt::format("- **{}**\n", simulated_mark);
  text += item_markdown({document.tally}, view) + item_markdown({document.scope}, view);
  for (const Section& section : document.answer) text += section_markdown(section, view);
  text += section_markdown(list_section("What was judged", document.about), view);
  for (const Section& section : document.details) text += section_markdown(section, view);
  return text;
}

}  // namespace

std::string table_markdown(const Table& table) {
  std::string text = "|";
  std::string rule = "|";
  for (const std::string_view heading : table.headings) {
    const bool right = heading.starts_with('>');
    text += ' ' + markdown(heading.substr(right ? 1 : 0)) + " |";
    rule += right ? "--:|" : "---|";
  }
  const bool verdicts = !table.rows.empty() && table.rows.front().verdict;
  text += (verdicts ? " verdict |\n" : "\n") + rule + (verdicts ? "---|\n" : "\n");
  for (const auto& row : table.rows) {
    text += '|';
    for (const auto& cell : row.cells) text += ' ' + markdown(cell) + " |";
    text += row.verdict ? ' ' + marked(*row.verdict) + " |\n" : "\n";
  }
  return text;
}

std::string document_markdown(Document document, const View& view) {
  std::string text = fitted(std::move(document),
                            [&](const Document& shown) { return page_markdown(shown, view); });
  if (text.size() <= summary_limit) return text;
  return text.substr(0, text.rfind('\n', summary_limit)) +
         "\n\n**Cut here to fit a job summary. The HTML and JSON reports are whole.**\n";
}

std::string report_markdown(const Report& report, const View& view) {
  return document_markdown(document_of(report, view), view);
}

std::string comparison_markdown(const Comparison& comparison, const View& view) {
  return document_markdown(document_with_tables(comparison, view), view);
}

}  // namespace umgate
