#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace umgate {

/// The fewest samples that bound a median at 99%, and so the fewest rounds of any run.
inline constexpr std::size_t least_samples = 10;

struct Interval {
  double low = 0;
  double high = 0;
};

struct Estimate {
  double value = 0;
  /// The 99% confidence interval. It is absent where there are too few samples.
  std::optional<Interval> interval;
  std::size_t samples = 0;

  /// The interval, or the value alone where there is none.
  [[nodiscard]] Interval span() const { return interval.value_or(Interval{value, value}); }
};

/// `values` must not be empty, here and below.
double median(std::vector<double> values);

/// The value that this fraction of `values` lies under, interpolated between two of them.
double quantile_of(std::vector<double> values, double fraction);

/// The median, with an interval that covers the true one at every sample count at once. Looking
/// after each round and stopping at will therefore costs no coverage.
Estimate sequential_median(std::vector<double> values);

/// The same, with an interval that ever misses with this chance in place of 1%.
Estimate sequential_median(std::vector<double> values, double chance);

/// A standard deviation, and the degrees of freedom behind it. With none, nothing is known.
struct Scatter {
  double deviation = 0;
  double freedom = 0;

  /// What such noise exceeds with this chance, by Student's t. It is 0 if nothing is known.
  [[nodiscard]] double reach(double chance) const;
};

/// One median over another, for samples that were not taken in pairs.
Estimate ratio_of_medians(std::vector<double> numerators, std::vector<double> denominators);

/// The factor, at least 1, by which one more positive value may differ from the median of these.
/// Needs two values.
double prediction_factor(const std::vector<double>& values);

}  // namespace umgate
