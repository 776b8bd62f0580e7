#pragma once

// From a ratio's measurements in one or more processes to its row.

#include <optional>
#include <vector>

#include "judge/outcome.hpp"

namespace umgate {

/// A bound, with how the machine compares with the one that it was calibrated on.
struct Criterion {
  Bound bound;
  Circumstances circumstances = {};
};

/// Fills in `ratio`, which says what was measured, with its verdict and the deciding measurement.
/// Each criterion is decided by itself and the gravest verdict counts, so no criterion can excuse
/// what another forbids.
JudgedRatio decide(JudgedRatio ratio, std::vector<Measurement> processes,
                   const std::vector<Criterion>& criteria);

/// Makes a ratio inconclusive if it could have passed with a loss of `must_catch`, a fraction.
void require_sharpness(JudgedRatio& ratio, double must_catch);

}  // namespace umgate
