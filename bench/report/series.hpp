#pragma once

// Turns runs of ratios into ratios across runs.

#include "judge/judged_run.hpp"

namespace umgate {

struct Series {
  std::string title;
  /// One for each run; null where it did not measure the ratio.
  std::vector<const JudgedRatio*> points;

  /// The values measured in the runs from `first` up to `end`.
  [[nodiscard]] std::vector<double> values(std::size_t first, std::size_t end) const;
};

/// One for each ratio, size and revision, in order of appearance. It points into the runs.
std::vector<Series> series_of(const std::vector<const JudgedRun*>& runs);
std::vector<Series> series_of(const std::vector<JudgedRun>& runs);

}  // namespace umgate
