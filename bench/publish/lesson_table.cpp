#include "publish/lesson_table.hpp"

#include <fmt/format.h>

#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "report/text/markdown_printer.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

std::string milliseconds_text(double seconds) {
  return seconds < 1e-4 ? number_text(seconds * 1e3) : fmt::format("{:.3f}", seconds * 1e3);
}

Table time_table(const LessonGroup& group) {
  Table table{{group.heading, "name", ">ms", "99% interval", ">samples"}};
  for (const auto& [arm, words, time] : group.times) {
    const Interval span = time.span();
    table.rows.push_back(
        {{words, arm, milliseconds_text(time.value),
          time.interval ? milliseconds_text(span.low) + " to " + milliseconds_text(span.high) : "-",
          std::to_string(time.samples)}});
  }
  return table;
}

Table lesson_ratio_table(const Lesson& lesson) {
  Table table{{"Ratio", ">value", "99% interval", ">samples"}};
  for (const auto& [id, estimate] : lesson.ratios) {
    table.rows.push_back({{id, number_text(estimate.value), interval_text(estimate),
                           std::to_string(estimate.samples)}});
  }
  return table;
}

Table attribute_table(const Facts& facts) {
  Table table{{"Attribute", "value"}};
  for (const auto& [name, value] : attributes(facts)) table.rows.push_back({{name, value}});
  if (!table.rows.empty()) table.rows.push_back({{"paradigm", stated(facts, fact::paradigm)}});
  return table;
}

std::string method_text(const Lesson& lesson) {
  std::string text = fmt::format("Each buffer holds {} floats ({}). Times are medians.",
                                 lesson.size / sizeof(float), size_text(lesson.size));
  if (!lesson.typed) {
    text +=
        " A ratio is the median of its own rounds, so it can differ a little from the rows' "
        "quotient.";
  }
  return lesson.absent.empty() ? text : text + " Not measured: " + join(lesson.absent) + '.';
}

}  // namespace

std::string lesson_markdown(const Lesson& lesson, const std::string& figure) {
  std::vector<std::string> blocks;
  const auto paragraph = [&](const std::string& text) { blocks.push_back(text + '\n'); };
  const auto table = [&](const Table& content) {
    if (!content.rows.empty()) blocks.push_back(table_markdown(content));
  };
  if (lesson.simulated) paragraph(fmt::format("**{}**", simulated_mark));
  paragraph("GPU: " + markdown(machine_text(lesson.facts)) + '.' +
            (lesson.day.empty() ? "" : " Measured on " + markdown(lesson.day) + '.'));
  table(attribute_table(lesson.facts));
  for (const LessonGroup& group : lesson.groups) table(time_table(group));
  if (!figure.empty()) {
    paragraph(fmt::format("![The times above, as bars on one scale]({})",
                          percent_encoded(figure, "%#?:()<>\\&\"` \t\r\n")));
  }
  table(lesson_ratio_table(lesson));
  if (!lesson.groups.empty()) paragraph(method_text(lesson));
  for (const auto& [reason, names] : lesson.skips) {
    paragraph(fmt::format("Timing was skipped for {}: {}.", join(names), markdown(reason)));
  }
  if (lesson.data_checked) {
    paragraph(
        "Managed and explicit results match the CPU at every element, and each other bit for bit.");
  }
  return join(blocks, "\n");
}

}  // namespace umgate
