#pragma once

// Each ratio over time, in few enough figures to print: of one machine, or of all of one model.

#include <optional>

#include "judge/series.hpp"

namespace umgate {

struct Trend {
  struct Row {
    RatioKey key;
    /// For each period: the median level, with the least and the greatest as its interval. It has
    /// no samples where no run measured the ratio.
    std::vector<Estimate> levels = {};
    /// The greatest median over the least.
    double swing = 1;
  };
  std::string gpu;
  /// The date of each period's first run. The periods have equal numbers of runs.
  std::vector<std::string> dates = {};
  std::vector<Row> rows = {};
};

/// `runs` are in order of date.
Trend trend_of(const RunList& runs, std::size_t most_periods);

}  // namespace umgate
