#pragma once

// Which runs of a history speak for a machine as it is now.

#include <optional>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

/// The newest run of each GPU that is still in use, or of a pool.
std::vector<JudgedRun> present_runs(std::vector<JudgedRun> runs);

/// The runs of one GPU's history that the calibration at `path` takes, the newest first: those that
/// were green, on the present driver and at the present level. It says how many it leaves out, and
/// why. A test that no run passes leaves none out, so that whoever uses them names what is wrong.
std::vector<JudgedRun> calibrating_runs(std::vector<JudgedRun> history, const fs::path& path,
                                        const std::optional<ThresholdFile>& old);

}  // namespace umgate
