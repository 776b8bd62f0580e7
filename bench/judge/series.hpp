#pragma once

// Follows each ratio across several runs.

#include <compare>

#include "judge/judged_run.hpp"

namespace umgate {

/// What makes two measurements comparable.
struct RatioKey {
  std::string id;
  /// The default size for a scenario that has none.
  std::size_t size = default_size;
  /// Set where the scenario's revision is not that of the first run that has it.
  std::optional<int> revision = {};

  auto operator<=>(const RatioKey&) const = default;
};

struct Series {
  RatioKey key;
  /// One for each run. It is null where that run did not measure the ratio.
  std::vector<const JudgedRatio*> points;

  /// The values measured in the runs from `first` up to `end`.
  [[nodiscard]] std::vector<double> values(std::size_t first, std::size_t end) const;
};

/// One series for each key, in order of appearance. They point into the runs.
std::vector<Series> series_of(const std::vector<const JudgedRun*>& runs);
std::vector<Series> series_of(const std::vector<JudgedRun>& runs);

}  // namespace umgate
