#pragma once

// Figures with one row a ratio.

#include "judge/comparison.hpp"
#include "report/figures/svg.hpp"

namespace umgate {

/// Each ratio's interval against its bounds, on a scale of its own.
Figure ratio_figure(const JudgedRun& run);

/// Each ratio's change against its margin, on one scale.
Figure change_figure(const Comparison& comparison);

}  // namespace umgate
