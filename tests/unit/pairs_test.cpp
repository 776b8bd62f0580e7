#include "judge/pairs.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>
#include <tuple>
#include <utility>
#include <vector>

#include <umgate/error.hpp>

namespace umgate {
namespace {

Attempt paired_attempt(Part part = Part::link) {
  Attempt attempt;
  attempt.status = Status::complete;
  attempt.scenario.name = "made";
  attempt.scenario.arms = {{"arm", part}};
  attempt.against = OtherSide{};
  return attempt;
}

// Adds a pair in which this side takes `quotient(round)` times as long as the other.
void add_pair(Attempt& attempt, const std::function<double(std::size_t)>& quotient,
              std::size_t rounds = least_samples) {
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::size_t pair = attempt.processes.size();
    attempt.samples.push_back({{"made:arm", quotient(round)}, 0, pair, round});
    attempt.against.value().samples.push_back({{"made:arm", 1}, 0, pair, round});
  }
  attempt.processes.emplace_back();
}

Attempt at_levels(const std::vector<double>& levels, Attempt attempt = paired_attempt()) {
  for (const double level : levels) add_pair(attempt, [level](std::size_t) { return level; });
  return attempt;
}

JudgedScenario with_rows(const Attempt& attempt, bool strict = false) {
  JudgedScenario judged;
  add_paired_rows(attempt, strict, judged);
  return judged;
}

Verdict paired_verdict(const Attempt& attempt) { return with_rows(attempt).ratios.at(0).verdict; }

// Adds pairs as the runner would. Each has a level of its own, and its rounds vary by half as much.
Verdict settle_pairs(double change, double noise, std::mt19937& random) {
  std::normal_distribution<double> deviation(0, noise);
  Attempt attempt = paired_attempt();
  do {
    const double level = change * std::exp(deviation(random));
    add_pair(
        attempt, [&](std::size_t) { return level * std::exp(deviation(random) / 2); }, 30);
  } while (wants_another_pair(attempt));
  return paired_verdict(attempt);
}

Attempt all_at(double level, std::size_t pairs, Attempt attempt = paired_attempt()) {
  return at_levels(std::vector(pairs, level), std::move(attempt));
}

TEST(Pairs, OnePairIsBelievedOnlyIfItShowsNoChange) {
  EXPECT_EQ(paired_verdict(at_levels({1.009})), Verdict::pass);
  EXPECT_FALSE(wants_another_pair(at_levels({1.009})));
  for (const auto& [level, verdict] : {std::pair(1.015, Verdict::pass),
                                       {0.9, Verdict::improved},
                                       {1.025, Verdict::fail},
                                       {2, Verdict::fail}}) {
    EXPECT_EQ(paired_verdict(all_at(level, 6)), Verdict::inconclusive);
    EXPECT_TRUE(wants_another_pair(all_at(level, 6)));
    EXPECT_EQ(paired_verdict(all_at(level, 7)), verdict);
    EXPECT_FALSE(wants_another_pair(all_at(level, 7)));
  }
}

TEST(Pairs, ABaselineThatIsSlowByItselfHidesNoLossInCodeOnTheCpu) {
  for (const Part part : {Part::calls, Part::host, Part::allocation, Part::other}) {
    for (const auto& [level, verdict, pairs] :
         {std::tuple(1.0, Verdict::pass, 2U), {1.3, Verdict::fail, 11U}}) {
      Attempt attempt = at_levels({1}, paired_attempt(part));
      EXPECT_EQ(undecided_arms(attempt), std::vector<std::string>{"arm"});
      while (wants_another_pair(attempt)) attempt = at_levels({level}, attempt);
      EXPECT_EQ(paired_verdict(attempt), verdict);
      EXPECT_EQ(attempt.processes.size(), pairs);
    }
  }
}

TEST(Pairs, FewPairsHaveToRuleOutMoreThanManyDo) {
  EXPECT_EQ(paired_verdict(at_levels({1.025, 1, 1})), Verdict::pass);
  EXPECT_EQ(paired_verdict(at_levels({1.035, 1, 1})), Verdict::inconclusive);
  EXPECT_EQ(paired_verdict(all_at(1, 6, at_levels({1.035}))), Verdict::pass);
}

TEST(Pairs, PairsThatDisagreeWidelyDecideNothing) {
  EXPECT_EQ(paired_verdict(at_levels({1.1, 0.9, 1.2, 1.1, 0.95, 1.1, 1.3})), Verdict::inconclusive);
  EXPECT_EQ(paired_verdict(at_levels({1.3, 0.9, 1.2, 1, 0.95, 1, 0.8})), Verdict::inconclusive);
}

TEST(Pairs, DisturbedPairsNeverFail) {
  Attempt attempt = all_at(2, 7);
  for (Process& pair : attempt.processes) pair.disturbances = {"thermal slowdown"};
  EXPECT_EQ(paired_verdict(attempt), Verdict::inconclusive);
  EXPECT_FALSE(wants_another_pair(attempt));
}

TEST(Pairs, OneWildPairIsOutvoted) {
  EXPECT_EQ(paired_verdict(all_at(1, 10, at_levels({1.5}))), Verdict::pass);
  EXPECT_EQ(paired_verdict(all_at(1.05, 10, at_levels({0.3}))), Verdict::fail);
  EXPECT_FALSE(is_green(paired_verdict(at_levels({1}, all_at(1.03, 4)))));
}

TEST(Pairs, TheToleranceFollowsTheArm) {
  EXPECT_EQ(paired_verdict(all_at(1.04, 7)), Verdict::fail);
  EXPECT_EQ(paired_verdict(all_at(1.04, 7, paired_attempt(Part::calls))), Verdict::pass);
}

TEST(Pairs, WholeProcessesNeedSevenPairsToPass) {
  Attempt attempt = paired_attempt();
  attempt.against.value().why_by_process = "it is old";
  EXPECT_EQ(paired_verdict(all_at(1, 6, attempt)), Verdict::inconclusive);
  EXPECT_EQ(paired_verdict(all_at(1, 7, attempt)), Verdict::pass);
}

TEST(Pairs, GoingSecondIsNeitherALossNorHidesOne) {
  for (const auto& [level, verdict] : {std::pair(1.0, Verdict::pass), {1.03, Verdict::fail}}) {
    const auto quotient = [by = level](std::size_t round) {
      return round % 2 == 0 ? by * 1.2 : by / 1.2;
    };
    Attempt attempt = paired_attempt();
    for (int pair = 0; pair < 7; ++pair) add_pair(attempt, quotient, 11);
    EXPECT_EQ(paired_verdict(attempt), verdict);
    EXPECT_FALSE(wants_more_turns(attempt, "arm"));
  }
}

TEST(Pairs, StallsThatTheMedianHidesFail) {
  const auto quotient = [](std::size_t round) { return round % 7 == 3 ? 6.5 : 1; };
  Attempt brief = paired_attempt();
  add_pair(brief, quotient, 20);
  EXPECT_TRUE(wants_more_turns(brief, "arm"));
  for (const std::size_t rounds : {10, 50}) {
    Attempt once = paired_attempt();
    add_pair(
        once, [](std::size_t round) { return round == 3 ? 3 : 1; }, rounds);
    EXPECT_EQ(wants_more_turns(once, "arm"), rounds == 10);
  }
  Attempt attempt = paired_attempt();
  do {
    add_pair(attempt, quotient, 40);
  } while (wants_another_pair(attempt));
  EXPECT_EQ(paired_verdict(attempt), Verdict::fail);
}

TEST(Pairs, RoundsGoOnOnlyWhileTheyCouldDecideTheArm) {
  const auto wants_more = [](double level, double noise) {
    Attempt attempt = paired_attempt();
    add_pair(
        attempt, [&](std::size_t round) { return level + (round % 4 < 2 ? noise : -noise); }, 12);
    return wants_more_turns(attempt, "arm");
  };
  EXPECT_TRUE(wants_more(1, 0.1));
  EXPECT_TRUE(wants_more(0.95, 0.1));
  // It passes, only a fresh pair can tell, and it is plainly slower or faster in this pair.
  EXPECT_FALSE(wants_more(1, 0.025));
  EXPECT_FALSE(wants_more(1.015, 0.01));
  EXPECT_FALSE(wants_more(1.2, 0.1));
  EXPECT_FALSE(wants_more(0.8, 0.1));
}

TEST(Pairs, AnArmThatSitsOutKeepsItsVerdict) {
  Attempt attempt = at_levels({1});
  attempt.processes.push_back({"exit 0", {"thermal slowdown"}});
  const JudgedRatio row = with_rows(attempt).ratios.at(0);
  EXPECT_EQ(row.verdict, Verdict::pass);
  EXPECT_EQ(row.pairs, 1U);
  EXPECT_TRUE(undecided_arms(attempt).empty());
  EXPECT_EQ(undecided_arms(at_levels({1.5}, attempt)), std::vector<std::string>{"arm"});
}

TEST(Pairs, ARowSaysWhatItCouldMiss) {
  const auto could_miss = [](const Attempt& attempt) {
    EXPECT_EQ(paired_verdict(attempt), Verdict::pass);
    return with_rows(attempt).ratios.at(0).could_miss.value();
  };
  EXPECT_NEAR(could_miss(at_levels({1})), 0.02, 1e-9);
  EXPECT_NEAR(could_miss(at_levels({1.035, 1, 1, 1, 1, 1, 1})), 0.035, 1e-9);
}

TEST(Pairs, AnArmOfOneSideIsNamed) {
  Attempt attempt = at_levels({1});
  for (Sample& sample : attempt.against.value().samples) sample.name = "made:gone";
  const JudgedScenario judged = with_rows(attempt, true);
  ASSERT_EQ(judged.ratios.size(), 2U);
  EXPECT_EQ(judged.ratios[0].verdict, Verdict::not_measured);
  EXPECT_EQ(judged.ratios[1].id, "made:gone");
  EXPECT_EQ(judged.ratios[1].verdict, Verdict::fail);
  EXPECT_EQ(with_rows(attempt).ratios[1].verdict, Verdict::not_measured);
}

TEST(Pairs, APairThatLacksEntriesIsRefused) {
  Attempt attempt = at_levels({1, 2});
  attempt.against.value().samples.resize(least_samples);
  EXPECT_THROW(with_rows(attempt), InputError);
}

TEST(Pairs, SlowingSamplesNeverMakesAPass) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit;
  std::size_t not_green = 0;
  for (int trial = 0; trial < 300; ++trial) {
    Attempt attempt = paired_attempt();
    for (int pair = 0; pair < 7 + trial % 8; ++pair) {
      const double level = 0.99 + 0.04 * unit(random);
      add_pair(attempt, [&](std::size_t) { return level + 0.01 * unit(random); });
    }
    if (is_green(paired_verdict(attempt))) continue;
    ++not_green;
    for (Sample& sample : attempt.samples) sample.seconds *= 1 + 0.01 * std::pow(unit(random), 3);
    EXPECT_FALSE(is_green(paired_verdict(attempt)));
  }
  EXPECT_GT(not_green, 100U);
}

TEST(Pairs, NoiseIsNoLossAndALossIsNoNoise) {
  std::mt19937 random(1);
  int unchanged_passes = 0;
  int noisy_failures = 0;
  int caught = 0;
  for (int trial = 0; trial < 100; ++trial) {
    unchanged_passes += is_green(settle_pairs(1, 0.006, random)) ? 1 : 0;
    noisy_failures += is_red(settle_pairs(1, 0.05, random)) ? 1 : 0;
    caught += is_red(settle_pairs(1.03, 0.006, random)) ? 1 : 0;
  }
  EXPECT_GE(unchanged_passes, 99);
  EXPECT_LE(noisy_failures, 3);
  EXPECT_GE(caught, 95);
}

}  // namespace
}  // namespace umgate
