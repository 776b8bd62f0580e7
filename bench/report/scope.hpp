#pragma once

// Puts into words how far a verdict reaches: what was judged, what was not, and on what terms.

#include <string>
#include <vector>

#include "report/report.hpp"

namespace umgate {

/// "17 ratios judged; no managed memory was judged, nor multi-gpu". It goes beside every verdict.
std::string scope_text(const JudgedRun& run);
std::string scope_text(const Comparison& comparison);

/// The second half of that, for the groups that any of these runs left unjudged. It starts with
/// "; ", or is empty.
std::string gaps_text(const std::vector<JudgedRun>& runs, std::size_t first = 0);

/// A line for each acceptance and waiver with its reason and dates, and one for the wide margins.
std::vector<std::string> terms_of(const Coverage& coverage, const View& view);

/// What was skipped or not measured and why, what disturbed the run, and its other notes.
std::vector<std::string> notes_of(const JudgedRun& run, const View& view);

/// "ratios: 12 pass, 3 reported; scenarios: 5 pass, 19 skipped".
std::string tally_text(const JudgedRun& run);

/// "1 fail, 3 pass", with the gravest first.
std::string tally_text(const std::vector<Verdict>& verdicts);

/// Whether a calibration holds the ratio by a margin so wide that it gates little.
bool has_wide_margin(const JudgedRatio& ratio);

}  // namespace umgate
