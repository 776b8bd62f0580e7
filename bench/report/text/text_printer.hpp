#pragma once

// Reports for the terminal. Each ends with its verdict.

#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "judge/judged_run.hpp"
#include "report/report.hpp"

namespace umgate {

std::string run_text(const JudgedRun& run, bool colour);

/// Each run in full, then the worst verdict.
std::string runs_text(const std::vector<JudgedRun>& runs, bool colour);

/// One run in full; a history or a fleet in brief.
std::string report_text(const Report& report, bool colour);

std::string comparison_text(const Comparison& comparison, bool colour);

/// The attributes, the paradigm, the driver, the link and the threshold files that apply.
std::string info_text(const JudgedRun& run);

/// Each ratio as a CTest measurement, which CDash plots.
std::string ctest_measurements(const JudgedRun& run);

}  // namespace umgate
