#pragma once

// From judged runs to the bounds that later runs are held to.

#include "judge/margins.hpp"

namespace umgate {

/// With fewer runs than this, the variation between them says nothing.
inline constexpr std::size_t least_runs = 3;

/// How many runs a calibration makes by default, and a side of a comparison should have.
inline constexpr std::size_t usual_runs = 7;

/// Why no calibration or publication may be made from this run, if so: it failed or was disturbed.
std::optional<Problem> unfit(const JudgedRun& run);

/// Throws InputError if the run took turns with another side. Its processes shared the GPU, so it
/// is no baseline, and is held against none.
void check_ran_alone(const JudgedRun& run);

/// A bound for one ratio from its measurements in several runs. Its centre is their median.
Bound calibrated_bound(const JudgedScenario& scenario, std::vector<const JudgedRatio*> seen,
                       const Tolerance& tolerance);

/// The ratios whose runs were mostly slower than the host has shown that it can be. A calibration
/// from these runs would take a slow spell for the normal level.
std::vector<std::string> unsteady_ratios(const std::vector<JudgedRun>& runs,
                                         const Tolerance& tolerance);

/// A warning that names the bounds which the variation of `runs`, not the tolerance, made too wide
/// to catch a loss of 10%. Empty if there are none.
std::string loose_margins(const std::vector<JudgedRun>& runs, const std::vector<Bound>& bounds,
                          const Tolerance& tolerance);

/// A calibration of the run's GPU that has no bounds yet. It is keyed by the run's `machine` if it
/// has one, or else by its GPU's UUID.
ThresholdFile empty_calibration(const JudgedRun& run, const std::string& date);

/// Bounds for every ratio that the runs measured. Throws InputError if the runs are not alike, mix
/// sizes, or hold no ratio. The file holds for `size_otherwise` if none of their scenarios has a
/// size.
ThresholdFile calibrate(const std::vector<JudgedRun>& runs, const Tolerance& tolerance,
                        const std::string& date, std::size_t size_otherwise = default_size);

}  // namespace umgate
