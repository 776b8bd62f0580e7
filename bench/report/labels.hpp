#pragma once

// Sentences that every format words alike. They hold users' text, so each format escapes them.

#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "judge/judged_run.hpp"

namespace umgate {

inline constexpr const char* simulated_mark = "SIMULATED: these times measure no GPU";

/// "Tesla T4, driver 580.173.02, CUDA 13.0, on node7", as far as that is known.
std::string machine_text(const Facts& facts);

/// The four attributes by their CUDA names, as far as they are known.
std::vector<std::pair<std::string, std::string>> attributes(const Facts& facts);

/// The scenario's name, with its size where that is not the default.
std::string title_of(const JudgedScenario& scenario);

/// The ratio's name, with its scenario's size where that is not the default.
std::string title_of(const JudgedScenario& scenario, const JudgedRatio& ratio);
std::string title_of(const ComparedRatio& pair);

/// The fact, or "unknown".
std::string stated(const Facts& facts, std::string_view key);

/// "2026-01-31 08:15:00 UTC". Another program's date stays as it was written.
std::string date_text(const JudgedRun& run);

/// "calibrated on driver 580.65, now on 590.44", or nothing where no calibration applied.
std::string drivers_text(const JudgedRun& run);

/// "+3.1%".
std::string change_text(double before, double after);

/// The margin of a calibrated bound, as "5.0%".
std::string margin_text(const Bound& bound);

/// "1.52 ms (44.3 GB/s)", or the time alone where the arm moves nothing.
std::string arm_time_text(const JudgedArm& arm);

/// Each failure, error, gain and inconclusive verdict of the run, and its findings.
std::vector<Problem> problems(const JudgedRun& run);

/// Each undecided ratio of the comparison, and its findings.
std::vector<Problem> problems(const Comparison& comparison);

/// Skips, with one line a reason; a partial run; disturbances; notes.
std::vector<std::string> remarks(const JudgedRun& run);

/// "Likely cause: ... Shown by a/b, c/d."
std::string cause_text(const Cause& cause);

/// "ratios: 12 pass, 3 reported; scenarios: 5 pass, 19 skipped".
std::string tally_text(const JudgedRun& run);

}  // namespace umgate
