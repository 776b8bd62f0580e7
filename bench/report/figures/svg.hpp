#pragma once

// Drawing in SVG. Looks come from the classes of `figure_style`, and text is escaped here.

#include <string>
#include <string_view>

#include "judge/judged_run.hpp"

namespace umgate {

/// How every figure starts.
inline constexpr std::string_view svg_start =
    "<svg xmlns='http://www.w3.org/2000/svg' class='umgate'";

inline constexpr double figure_width = 920;
inline constexpr double figure_margin = 20;

/// Maps values from `low` to `high` onto pixels by their logarithms, so that a factor is as long
/// upwards as downwards. Anything beyond an end lands on it.
struct Scale {
  Interval domain;
  double from = 0;
  double to = 0;

  double operator()(double value) const;
};

/// `range` with `share` of its length added at each end, and at least the factor `least`.
Interval padded(Interval range, double share, double least);

/// The least interval that holds both.
Interval hull(Interval one, Interval other);

/// A verdict's name as a class, which sets its colour.
std::string class_of(Verdict verdict);

/// The verdict with a sign, so that it reads without colour: "✕ fail".
std::string signed_name(Verdict verdict);
std::string_view sign_of(Verdict verdict);

class Figure {
 public:
  /// Draws the title, and the mark of simulated results: a saved figure must carry it too.
  Figure(std::string title, const std::string& subtitle, bool simulated);

  void text(double x, double y, std::string_view words, std::string_view style = "");
  /// Cut to `room` characters, with the whole as a tooltip.
  void label(double x, double y, std::string_view words, std::size_t room, std::string_view style);
  void line(double x1, double y1, double x2, double y2, std::string_view style);
  void box(double x, double y, double width, double height, std::string_view style);
  void path(const std::string& steps, std::string_view style);
  /// A point whose shape, as well as its colour, tells the verdict.
  void mark(double x, double y, Verdict verdict, double radius = 4.5);

  /// For a page that holds `figure_style`.
  [[nodiscard]] std::string embedded() const;
  [[nodiscard]] std::string standalone() const;
  [[nodiscard]] const std::string& title() const { return title_; }

  /// Where the drawing ends so far. Whoever draws moves it down.
  double bottom = 0;

 private:
  [[nodiscard]] std::string element(std::string_view style) const;

  std::string title_;
  std::string body_;
};

}  // namespace umgate
