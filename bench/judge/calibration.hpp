#pragma once

#include "judge/verdict.hpp"

namespace umgate {

/// With fewer runs than this, the variation between them says nothing.
inline constexpr std::size_t least_runs = 3;

/// How many runs a calibration makes by default, and a side of a comparison should have.
inline constexpr std::size_t usual_runs = 7;

/// The least margins, as fractions.
struct Tolerance {
  double least = 0.05;
  /// For host-bound ratios, which have been seen to drift by 43% in ten minutes.
  double host = 0.5;
};

double least_margin(const JudgedRatio& ratio, Tolerance tolerance);

/// Why no calibration or publication may be made from this run, if so: it failed or was disturbed.
std::optional<Finding> unfit(const JudgedRun& run);

/// A bound for one ratio from its measurements in several runs. The margin comes from their
/// variation, and is never under `tolerance`.
Bound calibrated_bound(const JudgedScenario& scenario, const std::vector<const JudgedRatio*>& seen,
                       Tolerance tolerance);

/// A warning that names the bounds which the variation of `runs`, not the tolerance, made too wide
/// to catch a loss of 10%. Empty if there are none.
std::string loose_margins(const std::vector<JudgedRun>& runs, const std::vector<Bound>& bounds,
                          Tolerance tolerance);

/// Bounds for every ratio that the runs measured. It is keyed by the runs' `machine` if they have
/// one, or else by their GPU's UUID. Throws InputError if they mix GPUs or sizes, or hold no ratio.
ThresholdFile calibrate(const std::vector<JudgedRun>& runs, Tolerance tolerance);

}  // namespace umgate
