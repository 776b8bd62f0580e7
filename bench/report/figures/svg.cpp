#include "report/figures/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/figures/style.hpp"
#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "report/text/terminal.hpp"

namespace umgate {
namespace {

// Imported times may be absurd, and a coordinate must still be a number.
double finite_log(double value) { return std::log(std::clamp(value, 1e-100, 1e100)); }

}  // namespace

double Scale::operator()(double value) const {
  const double low = finite_log(domain.low);
  const double length = std::max(finite_log(domain.high) - low, 1e-12);
  return std::lerp(from, to, std::clamp((finite_log(value) - low) / length, 0.0, 1.0));
}

Interval padded(Interval range, double share, double least) {
  const double length = finite_log(range.high) - finite_log(range.low);
  const double factor = std::max(std::exp(share * length), least);
  return {range.low / factor, range.high * factor};
}

Interval hull(Interval one, Interval other) {
  return {std::min(one.low, other.low), std::max(one.high, other.high)};
}

std::string class_of(Verdict verdict) {
  return verdict == Verdict::not_measured ? "unmeasured" : std::string(name_of(verdict));
}

std::string_view sign_of(Verdict verdict) {
  constexpr std::array signs = {"–", "–", "○", "✓", "▲", "?", "✕", "!"};
  return signs.at(static_cast<std::size_t>(verdict));
}

std::string signed_name(Verdict verdict) {
  return fmt::format("{} {}", sign_of(verdict), name_of(verdict));
}

Figure::Figure(std::string title, const std::string& subtitle, bool simulated)
    : bottom(subtitle.empty() ? 44 : 64), title_(std::move(title)) {
  label(figure_margin, 31, title_, 70, "title");
  if (!subtitle.empty()) label(figure_margin, 51, subtitle, 135, "dim");
  if (simulated) text(figure_width - figure_margin, 31, simulated_mark, "end bold inconclusive");
}

void Figure::text(double x, double y, std::string_view words, std::string_view style) {
  body_ += fmt::format("<text x='{:.1f}' y='{:.1f}' class='{}'>{}</text>", x, y, style, xml(words));
}

void Figure::label(double x, double y, std::string_view words, std::size_t room,
                   std::string_view style) {
  if (words.size() <= room) return text(x, y, words, style);
  body_ += "<g><title>" + xml(words) + "</title>";
  text(x, y, clipped(words, room), style);
  body_ += "</g>";
}

void Figure::line(double x1, double y1, double x2, double y2, std::string_view style) {
  path(fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", x1, y1, x2, y2), style);
}

void Figure::box(double x, double y, double width, double height, std::string_view style) {
  body_ +=
      fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' rx='3' class='{}'/>",
                  x, y, width, height, style);
}

void Figure::path(const std::string& steps, std::string_view style) {
  body_ += fmt::format("<path d='{}' class='{}'/>", steps, style);
}

void Figure::mark(double x, double y, Verdict verdict, double radius) {
  const std::string colour = class_of(verdict);
  const double across = 2 * radius;
  if (is_red(verdict)) {
    path(fmt::format("M{0:.1f} {1:.1f}l{2} {2}m0 -{2}l-{2} {2}", x - radius, y - radius, across),
         "cross " + colour);
  } else if (verdict == Verdict::inconclusive) {
    path(fmt::format("M{0:.1f} {1:.1f}h{2}v{2}h-{2}z", x - radius, y - radius, across),
         "hollow " + colour);
  } else if (verdict == Verdict::improved) {
    path(fmt::format("M{0:.1f} {1:.1f}l{2} {3}h-{3}z", x, y - radius, radius, across),
         "solid " + colour);
  } else {
    body_ += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='{}' class='{} {}'/>", x, y, radius,
                         verdict == Verdict::pass ? "solid" : "hollow", colour);
  }
}

std::string Figure::element(std::string_view style) const {
  const double height = bottom + 14;
  // It paints its own ground, so that it reads on a page of either theme.
  return fmt::format(
      "{7} role='img' aria-label='{0}' "
      "width='{1}' height='{2}' viewBox='0 0 {1} {2}'>{3}"
      "<rect x='.5' y='.5' width='{4}' height='{5}' rx='8' class='ground'/>{6}</svg>",
      xml(title_), figure_width, height, style, figure_width - 1, height - 1, body_, svg_start);
}

std::string Figure::embedded() const { return element(""); }

std::string Figure::standalone() const {
  return element(fmt::format("<style>{}</style>", figure_style)) + '\n';
}

}  // namespace umgate
