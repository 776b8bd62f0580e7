#pragma once

// Chooses which of a benchmark's figures are compared.

#include <optional>
#include <string>
#include <vector>

#include "results/entry_series.hpp"
#include "support/statistics.hpp"

namespace umgate {

struct Metric {
  std::string name = real_time_metric;
  /// Unless the user has said, this follows from the name and the values.
  std::optional<bool> higher_is_better = {};
};

/// Reads NAME, NAME:higher or NAME:lower.
Metric metric_named(const std::string& text);

bool is_time(const std::string& metric);

/// Why this run has no value of the metric that can be judged, or nothing if it has.
std::string why_unusable(const Benchmark& benchmark, const std::string& metric);

/// Whether a counter is better when higher, because its name or its values show it to be a rate.
bool is_rate(const std::vector<EntrySeries>& all, const std::string& metric);

/// One side's repetitions in each run, with the newest run last. No list is empty. Values are
/// logarithms of costs, so a difference stands for a factor, and more is worse.
using RunCosts = std::vector<std::vector<double>>;

/// One statistic of one metric, which every run of a series has.
struct SharedFigure {
  std::string metric;
  std::string statistic;
  bool higher_is_better;
  /// The loss that is allowed, as a fraction.
  double tolerance;
  /// Whether each run after took its turn beside the run before that has its index.
  bool paired;
  RunCosts before = {};
  RunCosts after = {};
  /// The noise of a single value, as the files record it.
  Scatter recorded = {};

  /// The metric's value at a cost.
  [[nodiscard]] double value_at(double cost) const;
};

/// The figure that decides, if the runs share any of this metric. It is followed by those that can
/// show a loss which it hides: the mean where a median hides stalls, and the throughput where an
/// iteration no longer does the same work. Both sides must have a run, and `tolerance` is a
/// fraction.
std::vector<SharedFigure> shared_figures(const EntrySeries& series, const std::string& metric,
                                         bool higher_is_better, double tolerance);

/// Whether the benchmark spent much of its real time off the CPU, and does not time itself.
bool waits_for_cpu(const EntrySeries& series);

}  // namespace umgate
