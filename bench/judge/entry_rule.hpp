#pragma once

// Whether another program's benchmark got worse. Its runs vote through `outcome_of`, as those of
// umgate's own ratios do, and their verdict stands if noise cannot explain it.

#include <optional>
#include <string>
#include <vector>

#include "judge/verdict.hpp"
#include "results/entry_figures.hpp"
#include "support/statistics.hpp"

namespace umgate {

/// Its amounts are logarithms of costs, as those of the evidence are.
struct EntryOutcome {
  Verdict verdict;
  /// Why it is inconclusive, or which runs a pass has outvoted.
  std::string note;
  double baseline;
  double change;
  /// The least and the greatest change that the evidence leaves open, if its noise is known.
  std::optional<Interval> range = {};
  double could_miss = 0;
  /// Whether the amounts are those of each turn's fast tenth, and not of its median.
  bool by_fast_tenth = false;
};

/// An outcome for each entry. They are judged together, since some of many look slow by chance.
std::vector<EntryOutcome> judge_entries(const std::vector<SharedFigure>& entries);

}  // namespace umgate
