#pragma once

// Variances that were estimated from a few values each, and the intervals that follow from them.

#include <vector>

namespace umgate {

struct Variance {
  double value = 0;
  /// Its degrees of freedom. With none, nothing is known of the variance.
  double freedom = 0;
};

/// The variance of two groups of values about their own means. Neither may be empty.
Variance pooled_variance(const std::vector<double>& one, const std::vector<double>& other);

/// Draws the variances of related quantities towards their common level, and adds the degrees of
/// freedom that this gains. The more alike they are, the further they are drawn. Those without any
/// degree of freedom are left as they are.
std::vector<Variance> moderated(std::vector<Variance> variances);

/// Half the width of the interval that misses a normal quantity of this variance with the
/// probability `error_rate`. The variance must have a degree of freedom.
double half_width(const Variance& variance, double error_rate);

double mean(const std::vector<double>& values);

}  // namespace umgate
