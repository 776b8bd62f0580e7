#pragma once

// Decides which of many benchmarks got slower. docs/comparing.md states the rules.

#include <string>
#include <vector>

#include "judge/comparison.hpp"

namespace umgate {

/// One benchmark's times on one side, in seconds: a list for each run, with the newest run last.
/// Neither it nor any of its lists is empty, and every time is positive.
using RunTimes = std::vector<std::vector<double>>;

struct EntryTimes {
  std::string name;
  RunTimes before;
  RunTimes after;
};

/// Adds an entry to `comparison` for each of `all`, and the notes that concern them together.
/// `tolerance` is the slowdown that passes however sure it is, as a fraction.
void judge_changes(const std::vector<EntryTimes>& all, double tolerance, Comparison& comparison);

}  // namespace umgate
