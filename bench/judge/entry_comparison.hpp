#pragma once

// Compares other programs' benchmarks by their names.

#include <functional>
#include <optional>

#include "judge/comparison.hpp"
#include "results/entry_figures.hpp"

namespace umgate {

/// The loss of an entry that passes unless the user asks for another, as a fraction.
inline constexpr double entry_tolerance = 0.05;

struct EntryPolicy {
  double tolerance = entry_tolerance;
  /// Whether it is red that an entry is no longer measured, or still fails as it did before.
  bool strict = false;
  std::optional<double> must_catch = {};
  Metric metric = {};
  /// What threshold files say of a benchmark, or nothing if it is not to be compared.
  std::function<std::optional<BenchmarkRule>(const Benchmark&)> rule_for = [](const Benchmark&) {
    return BenchmarkRule();
  };
};

/// Adds a row to `comparison` for each benchmark that both sides have, names the others, and
/// updates its verdict.
void compare_entries(const ImportedFiles& before, const ImportedFiles& after,
                     const EntryPolicy& policy, Comparison& comparison);

}  // namespace umgate
