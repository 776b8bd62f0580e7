#pragma once

// How far a ratio has moved since its first baseline. That baseline keeps judging runs beside the
// present one, so a slow loss cannot hide behind a series of calibrations.

#include <optional>
#include <string>

#include "judge/judged_run.hpp"

namespace umgate {

/// Gives `fresh`, a new calibrated bound on `ratio`, the first baseline that it has in `old`. An
/// acceptance that does not end takes the place of that baseline, and so does a gain past the
/// margin. Returns the drift if it is a loss past the margin, which only a person may accept.
std::optional<Problem> carry_first_baseline(const ThresholdFile& old, Bound& fresh,
                                            const JudgedRatio& ratio);

/// Whether the run was made before one of the calibration's first baselines, and lies outside it.
/// It then shows the machine as it was before an accepted loss, or before a gain.
bool is_of_former_level(const JudgedRun& run, const ThresholdFile& calibration);

/// A note of the arms whose total drift the present baselines hide, or nothing.
std::string drift_note(const JudgedRun& run);

}  // namespace umgate
