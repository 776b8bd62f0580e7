#include "publish/lesson_figure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/figures/svg.hpp"
#include "report/labels.hpp"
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

void draw_group(Figure& figure, const LessonGroup& group, double longest) {
  figure.text(figure_margin, figure.bottom + 22, group.heading, "bold");
  figure.bottom += 30;
  const double top = figure.bottom;
  for (const LessonTime& time : group.times) {
    const double middle = figure.bottom + bar_pitch / 2;
    const double length = std::max(longest_bar * time.seconds.value / longest, shortest_bar);
    figure.text(figure_margin, middle + 4, time.words);
    figure.box(bar_left, middle - bar_height / 2, length, bar_height, "bar");
    // One unit throughout, as in the table, so that the numbers compare as the bars do.
    figure.text(bar_left + length + 8, middle + 4, number_text(time.seconds.value * 1e3) + " ms",
                "bold");
    figure.bottom += bar_pitch;
  }
  figure.line(bar_left, top, bar_left, figure.bottom, "thin dim");
}

}  // namespace

std::string lesson_svg(const Lesson& lesson) {
  double longest = 0;
  for (const LessonGroup& group : lesson.groups) {
    for (const LessonTime& time : group.times) longest = std::max(longest, time.seconds.value);
  }
  Figure figure("What it costs to move memory",
                fmt::format("{}. Buffers of {}. Medians on one scale; shorter is faster.",
                            machine_text(lesson.facts), size_text(lesson.size)),
                lesson.simulated);
  for (const LessonGroup& group : lesson.groups) draw_group(figure, group, longest);
  return figure.standalone();
}

bool is_own_figure(const std::string& svg) { return svg.starts_with(svg_start); }

}  // namespace umgate
