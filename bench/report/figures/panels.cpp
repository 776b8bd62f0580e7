#include "report/figures/panels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::size_t panels_abreast = 3;
constexpr std::size_t most_points = 50;
constexpr double panel_width = (figure_width - 2 * figure_margin + 14) / panels_abreast;
constexpr double panel_height = 144;
constexpr double plot_width = panel_width - 68;
constexpr double plot_height = 88;

std::vector<Panel::Point> merged(const std::vector<Panel::Point>& points) {
  const std::size_t count = std::min(points.size(), most_points);
  std::vector<Panel::Point> fewer;
  for (std::size_t bucket = 0; bucket < count; ++bucket) {
    const std::size_t first = bucket * points.size() / count;
    const std::size_t end = (bucket + 1) * points.size() / count;
    Panel::Point point = points[first];
    std::vector<double> values;
    for (std::size_t index = first; index < end; ++index) {
      values.push_back(points[index].value);
      point.span = hull(point.span, points[index].span);
      point.verdict = combined(point.verdict, points[index].verdict);
    }
    point.place = (point.place + points[end - 1].place) / 2;
    point.value = median(std::move(values));
    fewer.push_back(point);
  }
  return fewer;
}

// A far bound would flatten the points, so the band may run off the plot.
Interval domain_of(const Panel& panel) {
  Interval range = panel.points.front().span;
  for (const auto& point : panel.points) range = hull(range, point.span);
  const Interval near = padded(range, 1, 1.25);
  if (panel.bound) {
    for (const double limit :
         {panel.bound->range().min.value_or(0), panel.bound->range().max.value_or(0)}) {
      if (limit > near.low && limit < near.high) range = hull(range, {limit, limit});
    }
  }
  return padded(range, 0.12, 1.015);
}

void draw_ticks(Figure& figure, const Panel& panel, double left, double y) {
  double free_until = left + plot_width;
  for (auto tick = panel.ticks.rbegin(); tick != panel.ticks.rend(); ++tick) {
    const double half = 3.1 * static_cast<double>(std::min<std::size_t>(tick->label.size(), 16));
    const double x = std::min(left + 8 + tick->place * (plot_width - 16), left + plot_width - half);
    if (x + half > free_until + 0.5) continue;
    figure.label(x, y, tick->label, 16, "small middle");
    free_until = x - half - 5;
  }
}

void draw_panel(Figure& figure, const Panel& panel, double x, double y) {
  const double left = x + 54;
  const double top = y + 24;
  const Scale height{domain_of(panel), top + plot_height, top};
  const auto across = [&](double place) { return left + 8 + place * (plot_width - 16); };
  figure.label(x, y + 14, panel.title, 39, "mono");
  figure.box(left, top, plot_width, plot_height, "track");
  if (const auto& bound = panel.bound) {
    const double upper = bound->range().max ? height(*bound->range().max) : top;
    const double lower = height(bound->range().min.value_or(0));
    figure.box(left, upper, plot_width, lower - upper, "band");
    for (const double edge : {upper, lower}) {
      if (edge > top && edge < top + plot_height)
        figure.line(left, edge, left + plot_width, edge, "dashed dim");
    }
  }
  for (const double share : {0.1, 0.5, 0.9}) {
    const double value =
        std::pow(height.domain.low, 1 - share) * std::pow(height.domain.high, share);
    figure.text(left - 5, height(value) + 4, panel.seconds ? time_text(value) : number_text(value),
                "small end");
  }
  for (const double place : panel.dividers) {
    figure.line(across(place), top, across(place), top + plot_height + 4, "thin dim");
  }
  for (const auto& [from, to, label] : panel.changes) {
    figure.path(fmt::format("M{:.1f} {:.1f}V{:.1f}H{:.1f}V{:.1f}", across(from), top + plot_height,
                            top + 14, across(to), top + plot_height),
                "dashed inconclusive level-change");
    figure.label(across(std::clamp((from + to) / 2, 0.25, 0.75)), top + 11, label, 22,
                 "small middle");
  }
  draw_ticks(figure, panel, left, top + plot_height + 16);

  const auto points = merged(panel.points);
  std::string steps;
  for (const auto& point : points) {
    steps += fmt::format("{}{:.1f} {:.1f}", steps.empty() ? 'M' : 'L', across(point.place),
                         height(point.value));
  }
  for (const auto& point : points) {
    steps += fmt::format("M{:.1f} {:.1f}V{:.1f}", across(point.place), height(point.span.low),
                         height(point.span.high));
  }
  figure.path(steps, "thin dim");
  for (const auto& point : points) {
    figure.mark(across(point.place), height(point.value), point.verdict,
                points.size() > 25 ? 2 : 3);
  }
}

}  // namespace

void draw_panels(Figure& figure, const std::vector<Panel>& panels) {
  for (std::size_t index = 0; index < panels.size(); ++index) {
    const std::size_t column = index % panels_abreast;
    if (column == 0) figure.bottom += panel_height;
    draw_panel(figure, panels[index], figure_margin + static_cast<double>(column) * panel_width,
               figure.bottom - panel_height);
  }
  figure.bottom -= 8;
}

}  // namespace umgate
