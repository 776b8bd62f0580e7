#pragma once

// From a ratio's measurements in one or more processes to its verdict.

#include <vector>

#include "judge/standing.hpp"

namespace umgate {

/// A measurement, with the facts of the machine when it was taken.
struct Observation {
  Measurement seen;
  /// Not null, and alive for the length of the call.
  const Facts* facts;
};

/// A bound, with the facts of the machine that it was calibrated on, or null for a limit.
struct Criterion {
  Bound bound;
  const Facts* calibrated = nullptr;
};

/// The bounds of `match`, each with the facts of the file in `bounds` that it came from.
std::vector<Criterion> criteria_of(const Bounds::Match& match, const Bounds& bounds);

/// Fills in `ratio`, which says what was measured, with its verdict and the deciding measurement.
///
/// Each criterion is decided by itself and the gravest verdict counts, so no criterion can excuse
/// what another forbids. A failure needs two processes on one side. With `in_order`, a good process
/// also clears the earlier misses that may have been passing ones, and none that come after it.
JudgedRatio decide(JudgedRatio ratio, std::vector<Observation> observations,
                   const std::vector<Criterion>& criteria, bool in_order);

}  // namespace umgate
