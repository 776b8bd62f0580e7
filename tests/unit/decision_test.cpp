#include "judge/decision.hpp"

#include <gtest/gtest.h>

namespace umgate {
namespace {

Estimate around(double value, double spread) {
  return {value, Interval{value * (1 - spread), value * (1 + spread)}, least_samples};
}

const Facts no_facts;

// A range of 5% around 2, calibrated in format 1 on arms of 2 s and 1 s.
Bound calibrated() {
  Baseline baseline{"scenario", 1, {2, 2, 1}};
  baseline.memory_latency = 100e-9;
  return {"a/b", Calibrated{range_around(2, 1.05), baseline}};
}

Observation seen(double numerator, double denominator, double spread = 0.001) {
  Observation observation{{}, &no_facts};
  observation.seen.estimate = around(numerator / denominator, spread);
  observation.seen.numerator.seconds = around(numerator, spread);
  observation.seen.denominator.seconds = around(denominator, spread);
  return observation;
}

JudgedRatio decided(std::vector<Observation> observations, const Bound& bound = calibrated()) {
  return decide({}, std::move(observations), {{bound, &no_facts}}, false);
}

bool unsettled(std::vector<Observation> observations) {
  return decided(std::move(observations)).remedy != Remedy::none;
}

bool undecided(const Observation& observation) {
  return standing_of({}, observation.seen, calibrated(), {}).kind == Standing::undecided;
}

Observation inside() { return seen(2, 1); }
Observation too_high() { return seen(3, 1); }
Observation too_low() { return seen(2, 2); }
Observation across() { return seen(2.1, 1, 0.02); }

Observation disturbed(Observation observation) {
  observation.seen.disturbances = {"a neighbour"};
  return observation;
}

Verdict verdict_on(std::vector<Observation> observations) {
  return decided(std::move(observations)).verdict;
}

TEST(Decision, AFailureNeedsTwoProcessesOnOneSide) {
  EXPECT_TRUE(unsettled({too_high()}));
  EXPECT_FALSE(unsettled({too_high(), too_high()}));
  EXPECT_EQ(verdict_on({too_high(), too_high()}), Verdict::fail);
  EXPECT_EQ(verdict_on({too_high(), inside(), too_high()}), Verdict::fail);
  EXPECT_EQ(verdict_on({too_high(), too_low(), across()}), Verdict::inconclusive);
}

TEST(Decision, OneGoodProcessDoesNotClearOneBad) {
  EXPECT_TRUE(unsettled({too_high(), inside()}));
  EXPECT_EQ(verdict_on({too_high(), inside(), across()}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({too_high(), inside(), inside()}), Verdict::pass);
}

TEST(Decision, AnIntervalAcrossABoundIsUndecided) {
  EXPECT_TRUE(undecided(across()));
  EXPECT_FALSE(undecided(inside()));
  EXPECT_FALSE(undecided(too_high()));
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
  observation.seen.numerator.part = Part::link;
  observation.seen.memory_latency = host * 100e-9;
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
  EXPECT_TRUE(unsettled({busy}));
  EXPECT_TRUE(unsettled({quiet, busy}));
  EXPECT_EQ(verdict_on({quiet, busy, quiet}), Verdict::fail);
  EXPECT_EQ(verdict_on({quiet, busy, busy}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({busy, inside()}), Verdict::pass);
}

TEST(Decision, OnlyACalibratedBoundKnowsGains) {
  Observation observation = seen(1.5, 1);
  EXPECT_EQ(decided({observation, observation}, {"a/b", Limit{calibrated().range()}}).verdict,
            Verdict::fail);
}

TEST(Decision, ADisturbedProcessConfirmsNothing) {
  EXPECT_EQ(verdict_on({disturbed(inside())}), Verdict::pass);
  EXPECT_EQ(verdict_on({disturbed(too_high())}), Verdict::inconclusive);
  EXPECT_EQ(verdict_on({too_high(), disturbed(too_high())}), Verdict::inconclusive);
}

}  // namespace
}  // namespace umgate
