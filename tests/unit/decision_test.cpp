#include "judge/decision.hpp"

#include <gtest/gtest.h>

namespace umgate {
namespace {

Estimate around(double value, double spread) {
  return {value, Interval{value * (1 - spread), value * (1 + spread)}, least_samples};
}

// Against a bound of 2 with a margin of 5%, calibrated on arms of 2 s and 1 s.
Observation seen(double numerator, double denominator, double spread = 0.001) {
  Observation observation;
  JudgedRatio& ratio = observation.ratio;
  ratio.estimate = around(numerator / denominator, spread);
  ratio.numerator.seconds = around(numerator, spread);
  ratio.denominator.seconds = around(denominator, spread);
  Bound& bound = ratio.bound.emplace();
  bound.min = 2 / 1.05;
  bound.max = 2 * 1.05;
  bound.baseline = {"scenario", 1, 2, 2, 1};
  return observation;
}

Observation inside() { return seen(2, 1); }
Observation too_high() { return seen(3, 1); }
Observation too_low() { return seen(2, 2); }
Observation across() { return seen(2.1, 1, 0.02); }

Observation disturbed(Observation observation) {
  observation.disturbances = {"a neighbour"};
  return observation;
}

Verdict verdict_on(std::vector<Observation> observations) {
  return decide(std::move(observations)).verdict;
}

TEST(Decision, AFailureNeedsTwoProcessesOnOneSide) {
  EXPECT_TRUE(decide({too_high()}).unsettled);
  EXPECT_FALSE(decide({too_high(), too_high()}).unsettled);
  EXPECT_EQ(verdict_on({too_high(), too_high()}), Verdict::fail);
  EXPECT_EQ(verdict_on({too_high(), inside(), too_high()}), Verdict::fail);
  EXPECT_EQ(verdict_on({too_high(), too_low(), across()}), Verdict::inconclusive);
}

TEST(Decision, OneGoodProcessDoesNotClearOneBad) {
  EXPECT_TRUE(decide({too_high(), inside()}).unsettled);
  EXPECT_EQ(verdict_on({too_high(), inside(), across()}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({too_high(), inside(), inside()}), Verdict::pass);
}

TEST(Decision, AnIntervalAcrossABoundIsUndecided) {
  EXPECT_TRUE(needs_more_rounds(across().ratio));
  EXPECT_FALSE(needs_more_rounds(inside().ratio));
  EXPECT_FALSE(needs_more_rounds(too_high().ratio));
  EXPECT_EQ(verdict_on({across(), across(), across()}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({across(), inside()}), Verdict::pass);
}

TEST(Decision, AGainIsToldFromALossByTheArms) {
  EXPECT_EQ(verdict_on({seen(1.5, 1)}), Verdict::improved);
  EXPECT_EQ(verdict_on({seen(2, 0.5)}), Verdict::improved);
  // The same ratio as the first, because the denominator slowed.
  EXPECT_EQ(verdict_on({seen(2, 1.33), seen(2, 1.33)}), Verdict::fail);
}

// A copy that took `slower` times as long, on a host whose memory took `host` times as long.
Observation copy_on_host(double slower, double host) {
  Observation observation = seen(2 * slower, 1);
  observation.same_host = true;
  observation.ratio.numerator.part = Part::link;
  observation.ratio.bound.value().baseline.value().memory_latency = 100e-9;
  observation.ratio.memory_latency = host * 100e-9;
  return observation;
}

TEST(Decision, ABusyHostExplainsALossNoLargerThanItsOwn) {
  const auto twice = [](const Observation& one) { return verdict_on({one, one}); };
  EXPECT_EQ(twice(copy_on_host(1.2, 1.21)), Verdict::inconclusive);
  EXPECT_EQ(twice(copy_on_host(1.2, 1.19)), Verdict::fail);
  // A quiet host's memory wanders this far.
  EXPECT_EQ(twice(copy_on_host(1.07, 1.09)), Verdict::fail);
  EXPECT_EQ(twice(copy_on_host(1, 1.5)), Verdict::pass);
}

TEST(Decision, AProcessOnABusyHostHasNoVote) {
  const Observation busy = copy_on_host(1.2, 1.3);
  const Observation quiet = copy_on_host(1.2, 1);
  EXPECT_TRUE(decide({busy}).unsettled);
  EXPECT_TRUE(decide({quiet, busy}).unsettled);
  EXPECT_EQ(verdict_on({quiet, busy, quiet}), Verdict::fail);
  EXPECT_EQ(verdict_on({quiet, busy, busy}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({busy, inside()}), Verdict::pass);
}

TEST(Decision, OnlyACalibratedBoundKnowsGains) {
  Observation observation = seen(1.5, 1);
  observation.ratio.bound.value().baseline.reset();
  EXPECT_EQ(verdict_on({observation, observation}), Verdict::fail);
}

TEST(Decision, ADisturbedProcessConfirmsNothing) {
  EXPECT_EQ(verdict_on({disturbed(inside())}), Verdict::pass);
  EXPECT_EQ(verdict_on({disturbed(too_high())}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({too_high(), disturbed(too_high())}), Verdict::inconclusive);
}

}  // namespace
}  // namespace umgate
