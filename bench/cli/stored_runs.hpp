#pragma once

#include <vector>

#include "judge/judge.hpp"

namespace umgate {

/// Reads and judges every run under `paths`, in the order found. Only the newest run of a GPU is
/// sure to keep its samples.
std::vector<JudgedRun> judge_stored(const Judge& judge, const std::vector<fs::path>& paths);

/// Writes the verdict of a run that has ended into its folder, with the bounds that `judge` gave
/// it.
void keep_verdict(const Judge& judge, const JudgedRun& run);

/// Puts the verdict that each run kept in the place of today's, so that a new calibration repaints
/// no history. A run that kept none stays as `judge` has judged it.
void restore_kept_verdicts(const Judge& judge, std::vector<JudgedRun>& runs);

/// Warns of the runs that got a worse verdict when they were made, and adds a note to each. Whoever
/// forgets the gate's own options would otherwise see a red run turn green with no word.
void note_graver_kept_verdicts(std::vector<JudgedRun>& runs);

}  // namespace umgate
