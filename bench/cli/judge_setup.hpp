#pragma once

// Builds a judge from the options.

#include <vector>

#include "cli/common_options.hpp"
#include "judge/judge.hpp"
#include "judge/margins.hpp"

namespace umgate {

Policy policy_from(const CommonOptions& options);
Thresholds thresholds_from(const CommonOptions& options);
Judge judge_from(const CommonOptions& options);

/// A judge that sees no calibration, for making one.
/// The acceptances in `old`, the files that new calibrations will go into, apply too.
Judge uncalibrated_judge_from(const CommonOptions& options,
                              const std::vector<ThresholdFile>& old = {});

/// Binds `--tolerance` and `--host-tolerance`, for a command that sets margins.
void bind_tolerance(OptionList& list, Tolerance& tolerance);

/// The runs that the operands name. Throws InputError if there are no operands.
std::vector<JudgedRun> judge_operands(const Judge& judge, const CommonOptions& options);

}  // namespace umgate
