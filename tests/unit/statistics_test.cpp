#include "support/statistics.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>
#include <random>

namespace umgate {
namespace {

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1.0);
  return values;
}

TEST(SequentialMedian, NeedsTenSamplesForAnInterval) {
  EXPECT_FALSE(sequential_median(one_to(9)).interval);
  const Estimate ten = sequential_median(one_to(10));
  EXPECT_EQ(ten.value, 5.5);
  EXPECT_EQ(ten.span().low, 1);
  EXPECT_EQ(ten.span().high, 10);
}

TEST(SequentialMedian, NarrowsAndShedsOutliers) {
  auto values = one_to(100);
  values.back() = 1e9;
  const Interval interval = sequential_median(values).span();
  // Wider than the 37 to 64 of a fixed count, which is the price of stopping at will.
  EXPECT_EQ(interval.low, 32);
  EXPECT_EQ(interval.high, 69);
}

using Noise = std::function<double(std::mt19937&)>;

// The worst rule for stopping: look after every round, and stop as soon as the truth is excluded.
double share_ever_wrong(const Noise& noise, double truth) {
  constexpr int trials = 600;
  std::mt19937 random(1);
  int wrong = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> values;
    bool excluded = false;
    while (!excluded && values.size() < 60) {
      values.push_back(noise(random));
      const auto interval = sequential_median(values).interval;
      excluded = interval && (interval->low > truth || interval->high < truth);
    }
    wrong += excluded ? 1 : 0;
  }
  return static_cast<double>(wrong) / trials;
}

double skewed(std::mt19937& random) { return std::lognormal_distribution(0.0, 1.0)(random); }

TEST(SequentialMedian, KeepsItsCoverageUnderEarlyStopping) {
  const Noise heavy_tailed = [](auto& random) { return std::cauchy_distribution(1.0)(random); };
  // The median lies in the valley between the peaks, where it is least well determined.
  const Noise two_peaked = [](auto& random) {
    return std::normal_distribution(random() % 2 == 0 ? 0.5 : 1.5, 0.1)(random);
  };
  for (const Noise& noise : {Noise(skewed), heavy_tailed, two_peaked}) {
    EXPECT_LE(share_ever_wrong(noise, 1.0), 0.01);
  }
}

TEST(SequentialMedian, ExcludesAWrongValue) { EXPECT_GT(share_ever_wrong(skewed, 3.0), 0.95); }

TEST(RatioOfMedians, SpansBothSidesIntervals) {
  const Estimate ratio = ratio_of_medians(one_to(10), std::vector(10, 2.0));
  EXPECT_EQ(ratio.value, 2.75);
  EXPECT_EQ(ratio.span().low, 0.5);
  EXPECT_EQ(ratio.span().high, 5);
  EXPECT_FALSE(ratio_of_medians(one_to(10), {2.0}).interval);
}

TEST(PredictionFactor, CoversTheNextRun) {
  constexpr int trials = 4000;
  std::mt19937 random(1);
  std::lognormal_distribution run(0.0, 0.03);
  int outside = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<double> values(7);
    for (double& value : values) value = run(random);
    const double distance = std::abs(std::log(run(random) / median(values)));
    outside += distance > std::log(prediction_factor(values)) ? 1 : 0;
  }
  EXPECT_NEAR(static_cast<double>(outside) / trials, 0.01, 0.006);
}

}  // namespace
}  // namespace umgate
