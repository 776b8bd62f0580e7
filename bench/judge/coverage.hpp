#pragma once

// What a run did and did not cover, which can only be judged of the run as a whole.

#include "judge/judged_run.hpp"
#include "model/catalog.hpp"

namespace umgate {

/// What `calibration` has and `run` lacks, leaving out what the run's bounds waive. A ratio that
/// the user's options left out counts only under `strict`.
std::vector<LostCapability> lost_capabilities(const ThresholdFile& calibration,
                                              const JudgedRun& run, bool strict);

/// The capabilities that a machine with these facts has, as the keys of those facts.
std::vector<std::string> capabilities_in(const Facts& facts);

/// A problem for each group of `--require`, or "calibration", in which nothing was decided.
std::vector<Problem> unmet_requirements(const JudgedRun& run,
                                        const std::vector<std::string>& required);

/// The groups of `scenarios` that the run did not judge.
std::vector<std::string> unjudged_groups(const JudgedRun& run, const Catalog& scenarios);

/// Adds the wide margins and the consents that the verdicts on these ratios rest on.
void add_to_coverage(Coverage& coverage, const std::vector<JudgedRatio>& ratios,
                     const Bounds& bounds);

/// Records what changed since the calibration, and advises a new one where that is due.
void note_calibration(JudgedRun& run, const Catalog& scenarios);

}  // namespace umgate
