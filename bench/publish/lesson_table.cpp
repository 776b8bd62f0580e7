#include "publish/lesson_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "report/text/markdown_printer.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

// The rows of a usual section are all of one kind.
Table detailed_table(const LessonSection& section, const Lesson& lesson) {
  Table table{{section.heading, "value"}};
  for (const std::string& row : section.rows) {
    if (!lesson.column.estimates.contains(row)) {
      table.rows.push_back({{row, lesson.column.text_of(row)}});
      continue;
    }
    const Estimate& value = lesson.column.estimates.at(row);
    const std::string samples = std::to_string(value.samples);
    if (lesson.column.ratios.contains(row)) {
      table.headings = {section.heading, ">value", "99% interval", ">samples"};
      table.rows.push_back({{row, number_text(value.value), interval_text(value), samples}});
      continue;
    }
    const auto [low, high] = value.span();
    table.headings = {section.heading, "name", ">ms", "99% interval", ">samples"};
    table.rows.push_back(
        {{words_of(row), row, milliseconds_text(value.value),
          value.interval ? milliseconds_text(low) + " to " + milliseconds_text(high) : "-",
          samples}});
  }
  return table;
}

Table table_of_columns(const LessonSection& section, const Published& published) {
  Table table{{section.heading}};
  for (std::size_t index = 0; index < published.columns.size(); ++index) {
    table.headings.push_back('>' + published.heading_of(index));
  }
  for (const std::string& row : section.rows) {
    const std::string words = words_of(row);
    table.rows.push_back({{words.empty() ? row : fmt::format("{}: {}", row, words)}});
    for (const Column& column : published.columns) {
      const std::string text = column.text_of(row);
      table.rows.back().cells.push_back(text.empty() ? "-" : text);
    }
  }
  return table;
}

std::string origin_text(const std::string& heading, const Column& column) {
  const std::string day = column.text_of("date");
  return markdown(fmt::format("{}: {}{}.{}", heading, machine_of(column),
                              column.simulated ? ", simulated" : "",
                              day.empty() ? "" : " Measured on " + day + '.'));
}

std::vector<std::string> method_paragraphs(const Lesson& lesson) {
  std::vector<std::string> paragraphs;
  if (!lesson.column.estimates.empty()) {
    const std::size_t size = lesson.column.size;
    paragraphs.push_back(fmt::format(
        "Each buffer holds {} floats ({}). Times are medians.{}{}", size / sizeof(float),
        size_text(size),
        lesson.typed ? ""
                     : " A ratio is the median of its own rounds, so it can differ a little from "
                       "the rows' quotient.",
        lesson.absent.empty() ? "" : " Not measured: " + join(lesson.absent) + '.'));
  }
  for (const auto& [reason, names] : lesson.skips) {
    paragraphs.push_back(
        fmt::format("Timing was skipped for {}: {}.", join(names), markdown(reason)));
  }
  return paragraphs;
}

}  // namespace

std::string lesson_markdown(const Published& published, const Lesson& newest) {
  const auto& columns = published.columns;
  const bool detailed = columns.size() == 1 && published.rows.empty();
  std::vector<std::string> blocks;
  const auto paragraph = [&](const std::string& text) { blocks.push_back(text + '\n'); };
  if (std::ranges::any_of(columns, &Column::simulated)) {
    paragraph(fmt::format("**{}**", simulated_mark));
  }
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    const std::string heading = published.heading_of(index);
    paragraph(origin_text(heading == column.gpu ? "GPU" : heading, column) +
              (detailed ? "" : fmt::format(" Buffers of {}.", size_text(column.size))));
  }
  for (const LessonSection& section : sections_of(published)) {
    blocks.push_back(table_markdown(detailed ? detailed_table(section, newest)
                                             : table_of_columns(section, published)));
  }
  if (!published.figure.empty()) {
    paragraph(fmt::format("![The times above, as bars on one scale]({})",
                          percent_encoded(published.figure, "%#?:()<>\\&\"` \t\r\n")));
  }
  if (detailed) std::ranges::for_each(method_paragraphs(newest), paragraph);
  if (claims_correctness(published)) {
    paragraph(
        "Managed and explicit results match the CPU at every element, and each other bit for bit.");
  }
  return join(blocks, "\n");
}

}  // namespace umgate
