#include "publish/lesson_figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/figures/svg.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

constexpr double bar_left = 420;
constexpr double longest_bar = figure_width - figure_margin - bar_left - 80;
constexpr double bar_height = 16;
constexpr double bar_pitch = 26;
// A time that is a thousandth of the longest must still show.
constexpr double shortest_bar = 2;

struct BarGroup {
  std::string heading;
  /// The words beside each bar, and its milliseconds.
  std::vector<std::pair<std::string, double>> bars = {};
};

std::vector<BarGroup> bar_groups(const Published& published) {
  std::vector<BarGroup> groups;
  for (const LessonSection& section : sections_of(published)) {
    for (std::size_t index = 0; index < published.columns.size(); ++index) {
      const auto& times = published.columns[index].times;
      BarGroup group{published.rows.empty() ? section.heading : published.heading_of(index)};
      if (published.rows.empty() && published.columns.size() > 1) {
        group.heading += " (" + published.heading_of(index) + ')';
      }
      for (const std::string& row : section.rows) {
        const std::string words = words_of(row);
        if (times.contains(row))
          group.bars.emplace_back(words.empty() ? row : words, times.at(row));
      }
      if (!group.bars.empty()) groups.push_back(std::move(group));
    }
  }
  return groups;
}

void draw_group(Figure& figure, const BarGroup& group, double longest) {
  figure.text(figure_margin, figure.bottom + 22, group.heading, "bold");
  figure.bottom += 30;
  const double top = figure.bottom;
  for (const auto& [words, milliseconds] : group.bars) {
    const double middle = figure.bottom + bar_pitch / 2;
    const double length = std::max(longest_bar * milliseconds / longest, shortest_bar);
    figure.text(figure_margin, middle + 4, words);
    figure.box(bar_left, middle - bar_height / 2, length, bar_height, "bar");
    // One unit throughout, so that the numbers compare as the bars do.
    figure.text(bar_left + length + 8, middle + 4, number_text(milliseconds) + " ms", "bold");
    figure.bottom += bar_pitch;
  }
  figure.line(bar_left, top, bar_left, figure.bottom, "thin dim");
}

}  // namespace

std::string lesson_svg(const Published& published) {
  const std::vector<BarGroup> groups = bar_groups(published);
  if (groups.empty()) return "";
  double longest = 0;
  for (const BarGroup& group : groups) {
    for (const auto& bar : group.bars) longest = std::max(longest, bar.second);
  }
  const auto& columns = published.columns;
  std::vector<std::string> sizes;
  for (const Column& column : columns) add_once(sizes, size_text(column.size));
  Figure figure("What it costs to move memory",
                fmt::format("{}Buffers of {}. Medians on one scale; shorter is faster.",
                            columns.size() == 1 ? machine_of(columns.front()) + ". " : "",
                            join(sizes, " and ")),
                std::ranges::any_of(columns, &Column::simulated));
  for (const BarGroup& group : groups) draw_group(figure, group, longest);
  return figure.standalone();
}

bool is_own_figure(const std::string& svg) { return svg.starts_with(svg_start); }

}  // namespace umgate
