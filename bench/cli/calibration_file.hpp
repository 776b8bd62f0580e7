#pragma once

// The file that `calibrate` and `accept` write.

#include <string>

#include "cli/common_options.hpp"
#include "judge/judged_run.hpp"

namespace umgate {

/// Throws InputError unless `output` can name a calibration, and makes its folder.
void prepare_calibration_path(const fs::path& output);

/// Throws InputError if the run is simulated and this program is not.
void refuse_simulated(const JudgedRun& run);

/// Writes `file` to its path, after copying what was there. Returns what to tell the user: where
/// the copy is, and what to do if later runs with these options would not load the file.
std::string write_calibration(const ThresholdFile& file, const CommonOptions& options);

}  // namespace umgate
