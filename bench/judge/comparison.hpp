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
  std::vector<FactChange> changes;
  std::vector<Finding> findings;
  std::vector<Cause> causes;
  std::vector<std::string> notes;
};

/// Judges `after` by the bounds that a calibration on `before` would set. Several runs after
/// confirm each other as the processes of one run do. A ratio with no undisturbed run before is
/// inconclusive. Under `strict`, a ratio that is no longer measured is a failure.
Comparison compare(const std::vector<JudgedRun>& before, const std::vector<JudgedRun>& after,
                   Tolerance tolerance, bool strict);

}  // namespace umgate
