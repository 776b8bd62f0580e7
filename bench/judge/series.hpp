#pragma once

// Follows each ratio across several runs: a machine's over time, or those of its peers.

#include <compare>

#include "judge/margins.hpp"

namespace umgate {

/// Runs that something else owns.
using RunList = std::vector<const JudgedRun*>;

RunList list_of(const std::vector<JudgedRun>& runs);

/// What makes two measurements comparable.
struct RatioKey {
  std::string id;
  /// The default size for a scenario that has none.
  std::size_t size = default_size;
  /// Set where the scenario's revision is not that of the first run that has it.
  std::optional<int> revision = {};

  auto operator<=>(const RatioKey&) const = default;
};

/// Which figure of a ratio's measurement is followed.
enum class Term { numerator, denominator, ratio };

/// The fast tenth, or the median where there is none.
double level_of(const JudgedRatio& ratio, Term term);

struct Series {
  RatioKey key;
  const JudgedScenario* scenario = nullptr;
  /// One for each run. It is null where that run did not measure the ratio.
  std::vector<const JudgedRatio*> points;
  /// The last point that is not null.
  const JudgedRatio* last = nullptr;

  /// The points of the runs from `first` up to `end`, without the null ones.
  [[nodiscard]] std::vector<const JudgedRatio*> measured(std::size_t first, std::size_t end) const;
  [[nodiscard]] std::vector<double> levels(Term term, std::size_t first, std::size_t end) const;
  [[nodiscard]] const JudgedArm& arm(Term term) const {
    return term == Term::denominator ? last->denominator : last->numerator;
  }
};

/// One series for each key, in order of appearance. They point into the runs.
std::vector<Series> series_of(const RunList& runs);

/// Whether a fact only says which machine it is, and so explains no difference in speed.
bool is_identity(const std::string& key);

}  // namespace umgate
