#pragma once

#include "judge/calibration.hpp"

namespace umgate {

/// One ratio at one size on both sides. Each side is its most typical run, or the one that decided.
struct ComparedRatio {
  std::string scenario;
  std::size_t size = default_size;
  JudgedRatio before;
  /// Its verdict is the comparison's, and its bound is the one that decided.
  JudgedRatio after;
  /// What a calibration on `before` allows.
  Bound margin;
  /// Which machine it is of, where several were compared, each with itself. Otherwise empty.
  std::string machine = {};

  /// The level of the runs before, in the statistic that `after` was judged by.
  [[nodiscard]] Level level_before() const { return after.level_in(*margin.baseline()); }
};

/// One of another program's benchmarks, which both sides have under the same name.
struct ComparedEntry {
  std::string name;
  /// In seconds, unless the metric is a counter. An entry that was not judged has no samples.
  Estimate before = {};
  Estimate after = {};
  /// `after` over `before`. Its interval holds the two ends that were judged.
  Estimate change = {};
  Verdict verdict = Verdict::not_measured;
  std::string note = {};
  /// What was compared, such as the "median" of the "real_time".
  std::string metric = {};
  std::string statistic = {};
  /// As fractions: the loss that is allowed, and the loss that could have passed.
  std::optional<double> tolerance = {};
  std::optional<double> could_miss = {};
  /// The name by which its program runs it again.
  std::string selector = {};
  /// Whether more runs could change its verdict.
  bool undecided = false;

  /// `before` or `after` with its unit.
  [[nodiscard]] std::string value_text(const Estimate& side) const;
};

struct Comparison {
  /// The first run of each side.
  JudgedRun before;
  JudgedRun after;
  std::size_t runs_before = 0;
  std::size_t runs_after = 0;
  bool simulated = false;
  Verdict verdict = Verdict::not_measured;
  std::vector<ComparedRatio> ratios;
  std::vector<ComparedEntry> entries;
  std::vector<FactChange> changes;
  std::vector<Problem> problems;
  std::vector<Cause> causes;
  Coverage coverage;
  std::vector<std::string> notes;
};

/// Throws InputError if the runs of one side differ in driver, toolkit or model of GPU and would be
/// pooled, since they would outvote each other; if only one side is simulated; or if a run took
/// turns with another side.
void check_sides(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after);

/// Records something that was measured before and is not after: a failure under `strict`, and
/// otherwise a note.
void add_shortfall(Comparison& comparison, const std::string& text, bool strict);

/// Judges `after` as if a calibration on `before` stood beside the threshold files that have
/// already judged it. The verdict is therefore never greener than that of `after` alone.
///
/// Runs after count in the order of their dates, as the processes of one run do. Where a GPU is on
/// both sides it is compared with itself. A ratio with no undisturbed run before is inconclusive.
/// Under `strict`, a ratio that is no longer measured is a failure whatever the reason.
Comparison compare(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after,
                   const Tolerance& tolerance, bool strict);

}  // namespace umgate
