#include "support/statistics.hpp"

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace umgate {
namespace {

constexpr double error_rate = 0.01;

// Sorts `values`. `excluded(k)` says whether a true median with only k samples on one side of it
// can be ruled out; the interval is what remains.
template <typename Excluded>
Estimate order_interval(std::vector<double>& values, Excluded excluded) {
  std::sort(values.begin(), values.end());
  const std::size_t count = values.size();
  Estimate estimate{(values[(count - 1) / 2] + values[count / 2]) / 2, std::nullopt, count};
  for (std::size_t k = 0; count >= least_samples && 2 * k < count; ++k) {
    if (!excluded(static_cast<double>(k), static_cast<double>(count))) break;
    estimate.interval = Interval{values[k], values[count - 1 - k]};
  }
  return estimate;
}

// The interval of a median whose number of samples was fixed in advance. It takes half the error
// rate, since a ratio needs two such intervals to hold together.
Estimate fixed_count_median(std::vector<double>& values) {
  return order_interval(values, [](double k, double count) {
    return 2 * cdf(boost::math::binomial(count, 0.5), k) <= error_rate / 2;
  });
}

}  // namespace

double median(std::vector<double> values) {
  return order_interval(values, [](double, double) { return false; }).value;
}

double quantile_of(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  const double place = fraction * static_cast<double>(values.size() - 1);
  const auto lower = static_cast<std::size_t>(place);
  return std::lerp(values[lower], values[std::min(lower + 1, values.size() - 1)],
                   place - static_cast<double>(lower));
}

// At the true median each sample's side is a fair coin. The likelihood ratio of a biased coin to a
// fair one, averaged over a Beta(1/2, 1/2) bias, is a martingale, so by Ville's inequality it ever
// reaches 1 / chance with a probability of at most that chance.
Estimate sequential_median(std::vector<double> values, double chance) {
  return order_interval(values, [chance](double k, double count) {
    const double log_ratio = std::lgamma(k + 0.5) + std::lgamma(count - k + 0.5) -
                             std::lgamma(count + 1) - std::log(std::numbers::pi) +
                             count * std::numbers::ln2;
    return log_ratio >= -std::log(chance);
  });
}

Estimate sequential_median(std::vector<double> values) {
  return sequential_median(std::move(values), error_rate);
}

double Scatter::reach(double chance) const {
  if (freedom == 0) return 0;
  return deviation * quantile(complement(boost::math::students_t(freedom), chance));
}

Estimate ratio_of_medians(std::vector<double> numerators, std::vector<double> denominators) {
  const Estimate top = fixed_count_median(numerators);
  const Estimate bottom = fixed_count_median(denominators);
  Estimate ratio{top.value / bottom.value, std::nullopt, std::min(top.samples, bottom.samples)};
  if (top.interval && bottom.interval) {
    ratio.interval = Interval{top.interval->low / bottom.interval->high,
                              top.interval->high / bottom.interval->low};
  }
  return ratio;
}

// A 99% prediction interval on logarithms, where times vary about evenly up and down.
double prediction_factor(const std::vector<double>& values) {
  const double centre = median(values);
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += std::pow(std::log(value / centre), 2);
  const double deviation = std::sqrt(squares / (count - 1));
  const double t = quantile(boost::math::students_t(count - 1), 1 - error_rate / 2);
  return std::exp(t * deviation * std::sqrt(1 + 1 / count));
}

}  // namespace umgate
