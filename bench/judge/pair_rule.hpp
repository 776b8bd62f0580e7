#pragma once

// The verdict on one arm that took turns. What noise is left when two processes take turns belongs
// to the processes, such as where their memory landed. So the unit of evidence is a pair of
// processes, and its level is the median of its rounds' quotients.

#include <cstddef>
#include <string>
#include <vector>

#include "judge/judged_run.hpp"
#include "model/result.hpp"

namespace umgate {

/// With no change, this many pairs are all slower less than 1 time in 100, however wide the noise.
inline constexpr std::size_t confirming_pairs = 7;
/// This many more leave the odds as good with one pair that disagrees.
inline constexpr std::size_t pairs_per_exception = 4;
inline constexpr std::size_t most_pairs = confirming_pairs + 4 * pairs_per_exception;

/// Gives `row` its estimate, bound and verdict. `seen` has each pair that sampled the arm, with its
/// quotients as the rounds, and `baseline` is what messages call their denominator. Returns whether
/// more rounds in the newest pair could tell more.
bool decide_by_pairs(JudgedRatio& row, std::vector<Measurement> seen, const Attempt& attempt,
                     const std::string& baseline);

/// Whether the arm of a row from `decide_by_pairs` has to be sampled by a fresh pair.
bool wants_fresh_pair(const JudgedRatio& row);

}  // namespace umgate
