#pragma once

// From the standings of one series, in their order, to its verdict and what to do next.

#include <cstddef>
#include <string>
#include <vector>

#include "judge/standing.hpp"

namespace umgate {

struct Outcome {
  Verdict verdict;
  /// The place of the standing that shows the verdict best.
  std::size_t shown;
  std::string note = {};
  Remedy remedy = Remedy::none;
};

/// A pass needs the newest standing to be good, and most of the last five. A failure needs two in
/// three of all to be misses, and most of the last five.
///
/// The processes of a gate have waited for a slow spell to end, so their earlier misses are
/// forgiven. Stored runs have not, so a pass needs most of all of them to be good too.
enum class Evidence { processes, runs };
Outcome outcome_of(const std::vector<Standing>& standings, Evidence evidence);

}  // namespace umgate
