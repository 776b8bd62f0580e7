#pragma once

// Puts into words what went wrong, and what got faster.

#include <string>
#include <vector>

#include "report/report.hpp"

namespace umgate {

/// In plain words, such as "cold is 40% slower than calibrated", with the gravest and greatest
/// first. The ratios that one slow arm moved share a sentence, whose `ratio` is the first of them.
/// Gains come last. A run that judged nothing has one entry, which says why.
std::vector<Problem> plain_problems(const JudgedRun& run, const View& view);
std::vector<Problem> plain_problems(const Comparison& comparison, const View& view);

/// With a sentence for each ratio that gives its interval, its bound and both arms' times.
std::vector<Problem> full_problems(const JudgedRun& run);

/// "cold is 40% slower than calibrated: ...". The ratio must have a loss.
std::string loss_text(const JudgedRatio& ratio, const std::string& where, bool compared);

/// "Likely cause: ... Shown by a/b, c/d."
std::string cause_text(const Cause& cause);

/// The error of an expected machine that sent nothing.
Problem silence_of(const std::string& machine);

}  // namespace umgate
