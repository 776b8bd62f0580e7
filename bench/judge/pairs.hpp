#pragma once

// Judges each arm against itself on the other side of `--against`, by the rule of pair_rule.hpp.

#include <string>
#include <vector>

#include "judge/judged_run.hpp"
#include "model/result.hpp"

namespace umgate {

/// Adds a row for each arm that either side measured, if the attempt has another side. A row is the
/// ratio of the judged side's time to the baseline's. The baseline is the other side, unless that
/// has the newer driver library. Under `strict`, what only the baseline measured fails.
void add_paired_rows(const Attempt& attempt, bool strict, JudgedScenario& judged);

/// Whether more rounds in the newest pair could decide the arm of this name.
bool wants_more_turns(const Attempt& so_far, const std::string& name);

/// The arms that a fresh pair has to sample.
std::vector<std::string> undecided_arms(const Attempt& attempt);

/// Whether a fresh pair could still change the attempt's verdict. Unless it is `patient`, that ends
/// with the pairs that a failure needs.
bool wants_another_pair(const Attempt& attempt, bool patient = true);

/// Sets baselines aside if `facts` name another side. They were measured by a process that never
/// had to wake up or win the GPU back, so they are not the same work.
Bounds for_taking_turns(Bounds bounds, const Facts& facts);

/// Adds how the sides' environments differ. For a `whole_run` it also adds the problems that no row
/// shows: a capability that only the baseline has, and that nothing was compared.
void note_other_side(const Run& run, bool whole_run, JudgedRun& judged);

}  // namespace umgate
