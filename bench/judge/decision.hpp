#pragma once

// From a ratio's measurements in one or more processes to its verdict.

#include <vector>

#include "judge/verdict.hpp"

namespace umgate {

/// An attempt measures in at most this many processes: two that agree, and one that may not.
inline constexpr std::size_t most_processes = 3;

/// A ratio as one process measured it, with its bound and no verdict yet.
struct Observation {
  JudgedRatio ratio;
  std::vector<std::string> disturbances;
  /// Whether the host is set up as it was for the calibration.
  bool same_host = false;
};

/// Whether more rounds in the same process could still change the verdict.
bool needs_more_rounds(const JudgedRatio& ratio);

/// The observation that decides, with its verdict. `observations` is not empty.
JudgedRatio decide(std::vector<Observation> observations);

}  // namespace umgate
