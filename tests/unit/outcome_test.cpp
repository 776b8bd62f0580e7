// The rule that turns the processes of one ratio into a verdict.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "judge/decision.hpp"

namespace umgate::outcome_test {

Estimate around(double value, double spread) {
  return {value, Interval{value * (1 - spread), value * (1 + spread)}, least_samples};
}

// A range of 5% around 2, calibrated in format 1 on arms of 2 s and 1 s.
Bound calibrated() {
  Baseline baseline{"scenario", 1, {2, 2, 1}};
  baseline.memory_latency = 100e-9;
  return {"a/b", Calibrated{range_around(2, 1.05), baseline}};
}

Measurement seen(double numerator, double denominator, double spread = 0.001) {
  Measurement process;
  process.estimate = around(numerator / denominator, spread);
  process.numerator.seconds = around(numerator, spread);
  process.denominator.seconds = around(denominator, spread);
  return process;
}

// A copy that took `slower` times as long, on a host whose memory took `host` times as long.
Measurement copy_on_host(double slower, double host) {
  Measurement process = seen(2 * slower, 1);
  process.numerator.part = Part::link;
  process.memory_latency = host * 100e-9;
  return process;
}

JudgedRatio decided(std::vector<Measurement> processes, const Bound& bound = calibrated()) {
  return decide({}, std::move(processes), {{bound, {true, true}}});
}

// One letter a process: Good, Missed, missed by so much that it Lasts, Across the bound, on a Busy
// host, missed beside a Neighbour, and missed while the other arm was Slow too.
JudgedRatio decided(const std::string& letters) {
  std::vector<Measurement> processes;
  for (const char letter : letters) {
    Measurement& process = processes.emplace_back(seen(letter == 'G' ? 2 : 3, 1));
    if (letter == 'L') process = seen(8, 1);
    if (letter == 'A') process = seen(2.1, 1, 0.02);
    if (letter == 'B') process = copy_on_host(1.2, 1.3);
    if (letter == 'N') process.disturbances = {"a neighbour"};
    if (letter == 'S') process = seen(3, 1.5);
  }
  return decided(std::move(processes));
}

std::string times(std::size_t count, char letter) {
  std::string letters(count, letter);
  return letters;
}

void expect_all(Verdict verdict, const std::vector<std::string>& histories) {
  for (const auto& letters : histories) EXPECT_EQ(decided(letters).verdict, verdict) << letters;
}

TEST(Outcome, APassNeedsTheNewestProcessAndMostOfTheLastFive) {
  expect_all(Verdict::pass, {"G", "MGG", "LGG", "AG", "GA", "BGG", times(50, 'M') + "GGG"});
  expect_all(Verdict::inconclusive, {"MG", "MGA", "GGM", "GGB", "AAA", times(50, 'B') + "GG"});
}

TEST(Outcome, AFailureNeedsTwoMissesInThreeThatStillLast) {
  expect_all(Verdict::fail, {"MM", "MGM", "MBM", times(49, 'M') + "G", "GGG" + times(47, 'M')});
  expect_all(Verdict::inconclusive, {"MBB", "MN", "N", "MMBBBB", "GGGGMMMM"});
}

TEST(Outcome, OnlyTheSlowArmsOwnReturnClearsAMiss) {
  expect_all(Verdict::pass, {"S", "MSGG"});
  expect_all(Verdict::inconclusive, {"MSS", "MM" + times(50, 'S')});
  // Nor do they make way for one lucky process.
  expect_all(Verdict::inconclusive, {"MMSSSSG", "MMGSSSS", "MMAAAAG"});
  expect_all(Verdict::fail, {times(50, 'M') + "SSSMMM"});
}

TEST(Outcome, AMissIsConfirmedAndThenWaitedForUnlessItLasts) {
  for (const char* letters : {"M", "L", "MG", "A", "B"})
    EXPECT_EQ(decided(letters).remedy, Remedy::confirm) << letters;
  for (const char* letters : {"MM", "BBB", "GGGM"})
    EXPECT_EQ(decided(letters).remedy, Remedy::wait) << letters;
  for (const char* letters : {"G", "LL", "AAA", "MN"})
    EXPECT_EQ(decided(letters).remedy, Remedy::none) << letters;
}

TEST(Outcome, AGainIsToldFromALossByTheArms) {
  EXPECT_EQ(decided({seen(1.5, 1)}).verdict, Verdict::improved);
  EXPECT_EQ(decided({seen(2, 0.5)}).verdict, Verdict::improved);
  // The same ratio as the first, because the denominator slowed.
  EXPECT_EQ(decided({seen(2, 1.33), seen(2, 1.33)}).verdict, Verdict::fail);
  // The ratio is outside, but neither arm has moved by the margin.
  EXPECT_EQ(decided({seen(2.08, 0.97)}).verdict, Verdict::pass);
  const Bound limit{"a/b", Limit{calibrated().range()}};
  EXPECT_EQ(decided({seen(1.5, 1), seen(1.5, 1)}, limit).verdict, Verdict::fail);
}

TEST(Outcome, ABusyHostExplainsALossNoLargerThanItsOwn) {
  const auto twice = [](const Measurement& one) { return decided({one, one}).verdict; };
  EXPECT_EQ(twice(copy_on_host(1.2, 1.21)), Verdict::inconclusive);
  EXPECT_EQ(twice(copy_on_host(1.2, 1.19)), Verdict::fail);
  // A quiet host's memory wanders this far.
  EXPECT_EQ(twice(copy_on_host(1.07, 1.09)), Verdict::fail);
  EXPECT_EQ(twice(copy_on_host(1, 1.5)), Verdict::pass);
}

TEST(Outcome, ANeighbourDoesNotSpoilAGoodProcess) {
  Measurement process = seen(2, 1);
  process.disturbances = {"a neighbour"};
  EXPECT_EQ(decided({process}).verdict, Verdict::pass);
}

}  // namespace umgate::outcome_test
