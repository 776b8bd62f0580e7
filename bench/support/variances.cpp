#include "support/variances.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/trigamma.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace umgate {
namespace {

// Fewer variances than this say too little about each other.
constexpr std::size_t fewest_to_moderate = 8;

// However alike they look, one of them may still be the exception.
constexpr double most_gained_freedom = 8;

// A coarse clock can give equal values, and a variance of 0 has no logarithm.
constexpr double least_variance = 1e-8;

double sum_of_squares(const std::vector<double>& values) {
  const double centre = mean(values);
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum;
}

// By how much the logarithm of an estimated variance falls short of the true one on average.
double log_bias(double freedom) {
  return boost::math::digamma(freedom / 2) - std::log(freedom / 2);
}

// The variance of that logarithm.
double log_scatter(double freedom) { return boost::math::trigamma(freedom / 2); }

}  // namespace

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Variance pooled_variance(const std::vector<double>& one, const std::vector<double>& other) {
  const auto freedom = static_cast<double>(one.size() + other.size() - 2);
  if (freedom == 0) return {};
  return {std::max((sum_of_squares(one) + sum_of_squares(other)) / freedom, least_variance),
          freedom};
}

// The true variances are taken to follow a scaled inverse chi-squared distribution, which is fitted
// to the mean and the variance of the estimates' logarithms. Each estimate is then weighed against
// it.
std::vector<Variance> moderated(std::vector<Variance> variances) {
  std::vector<double> logarithms;
  std::vector<double> scatters;
  for (const auto& [value, freedom] : variances) {
    if (freedom == 0) continue;
    logarithms.push_back(std::log(value) - log_bias(freedom));
    scatters.push_back(log_scatter(freedom));
  }
  if (logarithms.size() < fewest_to_moderate) return variances;
  const double true_scatter =
      sum_of_squares(logarithms) / static_cast<double>(logarithms.size() - 1) - mean(scatters);
  double gained = most_gained_freedom;
  while (log_scatter(gained) < true_scatter) gained *= 0.95;
  const double common = std::exp(mean(logarithms) + log_bias(gained));
  for (auto& [value, freedom] : variances) {
    if (freedom == 0) continue;
    value = (freedom * value + gained * common) / (freedom + gained);
    freedom += gained;
  }
  return variances;
}

double half_width(const Variance& variance, double error_rate) {
  const boost::math::students_t distribution(variance.freedom);
  return quantile(complement(distribution, error_rate / 2)) * std::sqrt(variance.value);
}

}  // namespace umgate
