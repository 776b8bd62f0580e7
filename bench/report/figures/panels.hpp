#pragma once

// Small plots, three abreast.

#include <optional>
#include <string>
#include <vector>

#include "report/figures/svg.hpp"

namespace umgate {

struct Panel {
  struct Point {
    /// From 0 at the left to 1 at the right, as are the ticks' and dividers' places.
    double place = 0;
    double value = 0;
    Interval span;
    Verdict verdict = Verdict::reported;
  };
  struct Tick {
    double place = 0;
    std::string label;
  };

  std::string title;
  /// In order of place. Where there are too many to draw, neighbours are merged into their median,
  /// their whole range and their worst verdict.
  std::vector<Point> points = {};
  /// A label is left out where a later one needs its room.
  std::vector<Tick> ticks = {};
  std::vector<double> dividers = {};
  std::optional<Bound> bound = {};
  bool seconds = false;
  /// Stretches to mark, each with a few words.
  struct Stretch {
    double from = 0;
    double to = 0;
    std::string label;
  };
  std::vector<Stretch> changes = {};
};

/// Draws them below what the figure holds. Each has a point.
void draw_panels(Figure& figure, const std::vector<Panel>& panels);

}  // namespace umgate
