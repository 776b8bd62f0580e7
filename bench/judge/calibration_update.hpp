#pragma once

// The two ways in which a calibration that is kept for months changes: some of it is measured
// again, or a person accepts a loss. Neither touches what it was not asked about.

#include <string>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

struct UpdatedCalibration {
  ThresholdFile file;
  /// What its owner would not expect, such as bounds that were kept from before.
  std::vector<std::string> notes = {};
  /// The ratios that have drifted past their margin. While there are any, `file` is only to show.
  std::vector<Problem> losses = {};
};

/// Why `old` cannot take entries of `fresh`, or nothing: it is no calibration, or is of another
/// GPU, pool or size.
std::string why_unrelated(const ThresholdFile& old, const ThresholdFile& fresh);

/// `fresh`, which was made from `runs`, with all of `old` that those runs do not replace.
///
/// Each ratio keeps its first baseline. One that the runs did not measure keeps its bound, and a
/// capability that they lack is still expected. So does a ratio whose loss was accepted until some
/// day, since calibrating it would make that loss permanent. Any other acceptance is dropped once
/// no limit needs lifting.
UpdatedCalibration merge_calibration(const ThresholdFile& old, ThresholdFile fresh,
                                     const std::vector<JudgedRun>& runs);

/// The names of the ratios that failed in `run`, and of what it has lost.
std::vector<std::string> failures_of(const JudgedRun& run);

/// `calibration`, with what `run` measured of each of `names` as the new normal from `date` on. A
/// name of something lost gets a waiver. An earlier acceptance that outlasts this one applies again
/// after it. Throws InputError for a name that is neither lost nor measured, and for a measurement
/// that was disturbed or is of another size.
ThresholdFile accept(ThresholdFile calibration, const JudgedRun& run,
                     const std::vector<std::string>& names, const Consent& consent,
                     const std::string& date);

/// Removes the acceptances of `names` that were given for `reason`, and returns them. No names
/// stand for all, and no reason for any.
std::vector<Bound> withdraw(ThresholdFile& calibration, const std::vector<std::string>& names,
                            const std::string& reason);

}  // namespace umgate
