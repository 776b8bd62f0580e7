#pragma once

// From the shared options to what the other layers take.

#include "cli/arguments.hpp"
#include "cli/stored_runs.hpp"
#include "judge/calibration.hpp"
#include "measure/settings.hpp"

namespace umgate {

Settings settings_from(const Arguments& arguments);
Policy policy_from(const Arguments& arguments);
Thresholds thresholds_from(const Arguments& arguments);
Judge judge_from(const Arguments& arguments);

/// A judge that sees no calibration: for making one, and for comparing.
Judge uncalibrated_judge_from(const Arguments& arguments);

/// Never empty.
std::vector<std::size_t> sizes_from(const Arguments& arguments);

fs::path results_folder(const Arguments& arguments);

/// For the commands that set margins.
Option tolerance_option();
Option host_tolerance_option();
Tolerance tolerance_from(const Arguments& arguments);

/// `--ctest`, for the commands that CTest runs.
Option ctest_option();

/// CTest has one code for a skip, so under it an inconclusive verdict becomes one unless
/// `--strict`.
int exit_code_for(Verdict verdict, const Arguments& arguments);

/// The runs that the operands name. Throws InputError if there are no operands.
std::vector<JudgedRun> judge_operands(const Judge& judge, const Arguments& arguments);

/// Prints runs as text or JSON.
void print_runs(const std::vector<JudgedRun>& runs, const Arguments& arguments);

}  // namespace umgate
