#pragma once

// How far a ratio has moved since its first baseline. That baseline keeps judging runs beside the
// present one, so a slow loss cannot hide behind a series of calibrations.

#include <optional>
#include <string>
#include <vector>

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

/// How much slower an arm is than at the first baseline of a ratio that it is part of.
struct TotalDrift {
  std::string arm;
  std::string ratio;
  /// The growth of its time, as a fraction.
  double change = 0;
  std::string since;
  std::string text;
};

/// One for each arm whose drift the present baselines hide, in order of name.
std::vector<TotalDrift> total_drifts(const JudgedRun& run);

/// The same as a note, or nothing.
std::string drift_note(const JudgedRun& run);

}  // namespace umgate
