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
};

/// One of another program's benchmarks, which both sides have under the same name.
struct ComparedEntry {
  std::string name;
  /// In seconds.
  Estimate before;
  Estimate after;
  /// `after` over `before`.
  Estimate change;
  Verdict verdict = Verdict::not_measured;
  std::string note = {};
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

/// Judges `after` as if a calibration on `before` stood beside the threshold files that have
/// already judged it. The verdict is therefore never greener than that of `after` alone.
///
/// Runs after count in the order of their dates, as the processes of one run do. Where a GPU is on
/// both sides it is compared with itself. A ratio with no undisturbed run before is inconclusive.
/// Under `strict`, a ratio that is no longer measured is a failure whatever the reason.
Comparison compare(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after,
                   const Tolerance& tolerance, bool strict);

}  // namespace umgate
