#include "report/text/markdown_printer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "report/history.hpp"
#include "report/labels.hpp"
#include "report/sections.hpp"
#include "report/text/escape.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// GitHub drops a step's whole summary past 1 MiB. The rest is room for what the step adds.
constexpr std::size_t summary_limit = 1000000;

std::string marked(Verdict verdict) {
  constexpr std::array signs = {"➖", "➖", "➖", "✅", "✅", "⚠️", "❌", "❌"};
  return fmt::format("{} {}", signs.at(static_cast<std::size_t>(verdict)), name_of(verdict));
}

class MarkdownPage : public Page {
 public:
  MarkdownPage(Verdict verdict, const std::string& tally, bool simulated)
      : text_(fmt::format("## umgate: {}{}\n", marked(verdict), simulated ? " (simulated)" : "")) {
    if (simulated) text_ += fmt::format("\n> **{}**\n", simulated_mark);
    text_ += '\n' + markdown(tally) + '\n';
  }

  void heading(const std::string& words) override { text_ += "\n### " + markdown(words) + '\n'; }
  void paragraph(const std::string& words) override { text_ += '\n' + markdown(words) + '\n'; }
  void list(const std::vector<std::string>& items) override {
    if (!items.empty()) text_ += '\n';
    for (const auto& item : items) text_ += "- " + markdown(item) + '\n';
  }
  void problems(const std::vector<Problem>& items) override {
    if (!items.empty()) text_ += '\n';
    for (const auto& [verdict, words, about] : items) {
      text_ += fmt::format("- **{}**: {}\n", marked(verdict), markdown(words));
    }
  }
  void causes(const std::vector<Cause>& items) override {
    for (const auto& item : items) text_ += "\n> " + markdown(cause_text(item)) + '\n';
  }
  void table(Table content) override {
    if (!content.rows.empty()) text_ += '\n' + table_markdown(content);
  }

  [[nodiscard]] std::string text() const {
    if (text_.size() <= summary_limit) return text_;
    return text_.substr(0, text_.rfind('\n', summary_limit)) +
           "\n\n**Cut here to fit a job summary. The HTML and JSON reports are whole.**\n";
  }

 private:
  std::string text_;
};

void write_sides(Page& page, const Comparison& comparison) {
  page.list(sides_of(comparison));
  Table table{{"ratio", ">before", ">after", "99% interval", ">change", ">margin", ">numerator",
               ">denominator"}};
  for (const auto& pair : comparison.ratios) {
    const auto& [scenario, size, before, after, margin, machine] = pair;
    table.rows.push_back(
        {{title_of(pair), number_text(before.estimate.value), number_text(after.estimate.value),
          interval_text(after.estimate), change_text(before.estimate.value, after.estimate.value),
          margin_text(margin),
          change_text(before.numerator.seconds.value, after.numerator.seconds.value),
          change_text(before.denominator.seconds.value, after.denominator.seconds.value)},
         after.verdict});
  }
  page.table(std::move(table));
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

std::string report_markdown(const Report& report) {
  MarkdownPage page(report.verdict, tally_text(report), report.simulated);
  page.list(about_lines(report));
  // A fleet's problems can fill the summary, and the cut must not take a machine's verdict.
  if (report.kind == Report::Kind::fleet) write_fleet(page, report);
  write_problems(page, report);
  if (report.kind == Report::Kind::run) {
    Table ratios = ratio_table(report.runs.front());
    if (!ratios.rows.empty()) page.heading("Ratios");
    page.table(std::move(ratios));
    write_remarks(page, report.runs.front());
  } else if (report.kind == Report::Kind::history) {
    write_history(page, report);
    if (const auto change = latest_change(report.runs)) {
      page.heading("Before against after");
      write_sides(page, *change);
      write_remarks(page, *change);
    }
  }
  return page.text();
}

std::string comparison_markdown(const Comparison& comparison) {
  MarkdownPage page(comparison.verdict, counted(comparison.ratios.size(), "ratio") + " compared",
                    comparison.simulated);
  write_problems(page, comparison);
  page.heading("Before against after");
  write_sides(page, comparison);
  write_remarks(page, comparison);
  return page.text();
}

}  // namespace umgate
