// `compare` on other programs' benchmarks.

#include "judge/entry_comparison.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "made_entries.hpp"
#include "made_runs.hpp"

namespace umgate::entry_comparison_test {

using made::compared;
using made::file_of;
using made::Files;
using made::in_turns;
using made::timed;

Import repetitions(const std::vector<double>& times) { return file_of({timed("a", times)}); }

std::vector<double>& times_of(Import& file, std::size_t entry) {
  return file.listing.benchmarks.at(entry).figures.at(0).values;
}

Files runs(const std::vector<double>& times) {
  Files files;
  for (const double seconds : times) files.push_back(repetitions({seconds}));
  return files;
}

struct Layout {
  int runs;
  int repetitions;
};

// A hundred entries, each of which varies by `noise` between runs and again between repetitions.
// The entry at each index is `factor(index)` times as slow as it should be.
template <typename Factor>
Files noisy(std::mt19937& random, Layout layout, double noise, Factor factor) {
  std::lognormal_distribution wander(0.0, noise);
  Files files(static_cast<std::size_t>(layout.runs), file_of({}));
  for (Import& file : files) {
    for (int index = 0; index < 100; ++index) {
      const double level = factor(index) * wander(random);
      std::vector<double> times(static_cast<std::size_t>(layout.repetitions));
      for (double& time : times) time = level * wander(random);
      file.listing.benchmarks.push_back(timed(std::to_string(index), times));
    }
  }
  return files;
}

double unchanged(int /*index*/) { return 1; }

const std::vector<Layout> layouts = {{1, 1}, {1, 2}, {1, 5}, {2, 1}, {3, 3}};

TEST(EntryComparison, OneMeasurementIsJudgedByTheTolerance) {
  EXPECT_EQ(compared(runs({50}), runs({52})).verdict, Verdict::pass);
  EXPECT_EQ(compared(runs({50}), runs({53})).verdict, Verdict::fail);
  EXPECT_EQ(compared(runs({50}), runs({53}), {.tolerance = 0.1}).verdict, Verdict::pass);
  EXPECT_EQ(compared(runs({50}), runs({100}), {.tolerance = 0.99}).verdict, Verdict::fail);
  const ComparedEntry entry = compared(runs({50}), runs({25})).entries.at(0);
  EXPECT_EQ(entry.verdict, Verdict::improved);
  EXPECT_NEAR(entry.change.value, 0.5, 1e-12);
  EXPECT_FALSE(entry.change.interval);
}

TEST(EntryComparison, RunsGiveStudentsInterval) {
  const double step = std::exp(0.01);
  const auto entry =
      compared(runs({1 / step, 1, step}), runs({2 / step, 2, 2 * step})).entries.at(0);
  // The 99% point of Student's t with two degrees of freedom is 6.965. The median of three values
  // has about 1.4 times the variance of their mean.
  EXPECT_NEAR(std::log(2 / entry.change.span().low), 6.965 * 0.01 * std::sqrt(2 * 1.4 / 3), 1e-5);
  EXPECT_EQ(entry.verdict, Verdict::fail);
}

TEST(EntryComparison, NoiseNeverMakesAPass) {
  const Files before = {repetitions({0.95, 1, 1.05})};
  for (const auto& after : {repetitions({0.95, 1, 1.04}), repetitions({1.05, 1.1, 1.15})}) {
    EXPECT_EQ(compared(before, {after}).verdict, Verdict::inconclusive);
    EXPECT_EQ(compared(before, {after}, {.tolerance = 0.2}).verdict, Verdict::pass);
  }
  // A cold first repetition makes a doubling look like no change.
  EXPECT_EQ(compared({repetitions({4, 1})}, {repetitions({2, 2})}).verdict, Verdict::inconclusive);
}

TEST(EntryComparison, GoodRunsDoNotOutvoteTheNewest) {
  const Files before = runs({1, 1.01, 0.99, 1, 1});
  EXPECT_EQ(compared(before, runs({1, 1, 1, 1, 1, 1, 1, 1.25})).verdict, Verdict::inconclusive);
  const Comparison outvoted = compared(before, runs({2, 1, 1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(outvoted.verdict, Verdict::pass);
  EXPECT_EQ(outvoted.notes.size(), 1U);
  EXPECT_EQ(compared(before, runs({1.5, 1.5, 1.5, 1.5, 1.5, 1.5, 1})).verdict, Verdict::fail);
}

TEST(EntryComparison, StallsAreNoPass) {
  EXPECT_EQ(compared(runs({1, 1, 1, 1, 1}), runs({1, 10, 1, 10, 1})).verdict,
            Verdict::inconclusive);
  const Files steady(5, repetitions({1, 1, 1, 1, 1, 1, 1, 1, 1, 1}));
  const Files stalling(5, repetitions({1, 1, 1, 3, 1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(compared(steady, stalling).verdict, Verdict::inconclusive);
  EXPECT_EQ(compared(stalling, stalling).verdict, Verdict::pass);
}

TEST(EntryComparison, APassSaysWhatItCouldMiss) {
  const Files before = runs({1, 1.01, 0.99, 1, 1});
  const Comparison same = compared(before, before);
  EXPECT_NEAR(same.entries.at(0).could_miss.value(), 0.06, 0.005);
  EXPECT_EQ(same.coverage.could_miss, same.entries.at(0).could_miss);
  EXPECT_EQ(compared(before, before, {.must_catch = 0.07}).verdict, Verdict::pass);
  EXPECT_EQ(compared(before, before, {.must_catch = 0.055}).verdict, Verdict::inconclusive);
  // The runs before may have had a slow spell, and would then pass a loss of as much.
  EXPECT_NEAR(compared(runs({2}), runs({1})).entries.at(0).could_miss.value(), 1.1, 1e-9);
}

TEST(EntryComparison, TurnsCancelWhatBothSidesShare) {
  std::mt19937 random(6);
  std::lognormal_distribution load(0.0, 0.5);
  std::vector<double> times(12);
  for (double& time : times) time = load(random);
  const auto slowed = [&](double factor, std::size_t turns) {
    const auto side = [&](double by) {
      Files files = runs(times);
      files.resize(turns);
      for (Import& file : files) times_of(file, 0).at(0) *= by;
      return in_turns(files);
    };
    return compared(side(1), side(factor)).entries.at(0);
  };
  EXPECT_EQ(compared(runs(times), runs(times)).verdict, Verdict::inconclusive);
  EXPECT_EQ(slowed(1.04, 12).verdict, Verdict::pass);
  EXPECT_EQ(slowed(1.06, 12).verdict, Verdict::fail);
  EXPECT_FALSE(slowed(1.06, 12).undecided);
  EXPECT_TRUE(slowed(1, 9).undecided);
  EXPECT_TRUE(slowed(2, 9).undecided);
}

TEST(EntryComparison, EnoughTurnsShowALossThatIsSmallerThanTheNoiseOfEach) {
  std::mt19937 random(7);
  std::lognormal_distribution noise(0.0, 0.15);
  std::vector<double> times(1500);
  for (double& time : times) time = 1.08 * noise(random);
  const Files before = in_turns(runs(std::vector(times.size(), 1.0)));
  EXPECT_EQ(compared(before, in_turns(runs(times))).verdict, Verdict::fail);
}

TEST(EntryComparison, TurnsSeePastANeighbourButNotPastALossInMostRepetitions) {
  const Files quiet = in_turns(Files(12, repetitions({1, 1, 1, 1, 1, 1, 1, 1, 1})));
  const Files mostly_slow =
      in_turns(Files(12, repetitions({1, 1, 1, 1.3, 1.3, 1.3, 1.3, 1.3, 1.3})));
  EXPECT_EQ(compared(quiet, mostly_slow).verdict, Verdict::fail);
  // The neighbour is there for the base in one turn, and for the head in the next.
  Files before = quiet;
  Files after = quiet;
  for (std::size_t turn = 0; turn < quiet.size(); ++turn)
    (turn % 2 == 0 ? before : after)[turn].listing = mostly_slow[turn].listing;
  EXPECT_EQ(compared(before, after).verdict, Verdict::pass);
}

TEST(EntryComparison, NoiseSeldomFailsAnyOfManyEntries) {
  std::mt19937 random(1);
  int alarms = 0;
  for (const Layout layout : layouts) {
    for (int trial = 0; trial < 10; ++trial) {
      // A plain tolerance of 5% would fail about ten entries of each trial.
      const Files before = noisy(random, layout, 0.02, unchanged);
      alarms += is_red(compared(before, noisy(random, layout, 0.02, unchanged)).verdict) ? 1 : 0;
    }
    const Files before = noisy(random, layout, 0.003, unchanged);
    EXPECT_EQ(compared(before, noisy(random, layout, 0.003, unchanged)).verdict, Verdict::pass);
  }
  EXPECT_LE(alarms, 2);
}

TEST(EntryComparison, ADoubledEntryNeverPasses) {
  std::mt19937 random(2);
  for (const Layout layout : layouts) {
    for (const double noise : {0.01, 0.05, 0.1}) {
      const Files before = noisy(random, layout, noise, unchanged);
      const Files after =
          noisy(random, layout, noise, [](int index) { return index % 10 == 0 ? 2 : 1; });
      const auto entries = compared(before, after).entries;
      for (std::size_t index = 0; index < 100; index += 10) {
        EXPECT_TRUE(needs_attention(entries.at(index).verdict)) << noise;
        EXPECT_TRUE(noise > 0.01 || entries.at(index).verdict == Verdict::fail);
      }
    }
  }
}

TEST(EntryComparison, ASlowdownOfManyEntriesIsNotTakenForNoise) {
  std::mt19937 random(3);
  for (const Layout layout : layouts) {
    const Files before = noisy(random, layout, 0.005, unchanged);
    for (const Files& after :
         {noisy(random, layout, 0.005, [](int) { return 1.15; }),
          noisy(random, layout, 0.005, [](int index) { return 1 + index / 400.0; })}) {
      EXPECT_EQ(compared(before, after).verdict, Verdict::fail);
    }
  }
}

TEST(EntryComparison, TwoRunsOfAFewEntriesShowALargeLoss) {
  const auto run = [](double first, double others) {
    return file_of({timed("a", {first}), timed("b", {others}), timed("c", {others})});
  };
  EXPECT_EQ(compared({run(1, 1), run(1.01, 1.01)}, {run(1.2, 1), run(1.21, 1.01)}).verdict,
            Verdict::fail);
}

TEST(EntryComparison, SlowRunsThatBothSidesHaveAreNoFailure) {
  const Files before = runs({1, 1.01, 2.8});
  EXPECT_EQ(compared(before, runs({1, 2.1, 2.1})).verdict, Verdict::inconclusive);
  EXPECT_EQ(compared(before, runs({2.1, 2.1, 2.1})).verdict, Verdict::fail);
}

TEST(EntryComparison, EntriesOfLikeNoiseSharpenEachOther) {
  std::mt19937 random(5);
  const auto after = noisy(random, {3, 3}, 0.01, [](int index) { return index < 50 ? 1.1 : 1; });
  const auto entries = compared(noisy(random, {3, 3}, 0.01, unchanged), after).entries;
  EXPECT_GE(std::ranges::count(entries, Verdict::fail, &ComparedEntry::verdict), 35);
}

TEST(EntryComparison, OneStallHidesNoSlowdown) {
  std::mt19937 random(4);
  Files before = noisy(random, {1, 3}, 0.005, unchanged);
  times_of(before[0], 0).at(0) *= 3;
  const Files after = noisy(random, {1, 3}, 0.005, [](int index) { return index == 0 ? 1.2 : 1; });
  EXPECT_EQ(compared(before, after).entries.at(0).verdict, Verdict::fail);
}

TEST(EntryComparison, NamesNewAndVanishedEntries) {
  const Benchmark never{.name = "never", .error = "no peer", .skipped = true};
  const Files before = {
      file_of({timed("kept", {1}), timed("gone", {1}), timed("dropped", {1}), never})};
  const Files after = {file_of({timed("kept", {1}),
                                timed("fresh", {1}),
                                never,
                                {.name = "dropped", .error = "too large", .skipped = true}})};
  const Comparison comparison = compared(before, after);
  EXPECT_EQ(comparison.verdict, Verdict::pass);
  EXPECT_EQ(comparison.notes,
            (std::vector<std::string>{
                "entries measured before and not after: dropped (skipped: too large), gone",
                "new entries, so not compared: fresh"}));
  EXPECT_EQ(compared(before, after, {.strict = true}).verdict, Verdict::fail);
}

TEST(EntryComparison, ANewErrorIsRedAndAnOldOneOnlyIfStrict) {
  const Files good = {file_of({timed("a", {1}), timed("b", {1})})};
  const Files broken = {file_of({timed("a", {1}), {.name = "b", .error = "out of memory"}})};
  EXPECT_EQ(compared(good, broken).verdict, Verdict::error);
  EXPECT_EQ(compared(broken, good).verdict, Verdict::pass);
  EXPECT_EQ(compared(broken, broken).verdict, Verdict::pass);
  EXPECT_TRUE(made::mentions(compared(broken, broken).notes, "b (out of memory)"));
  EXPECT_EQ(compared(broken, broken, {.strict = true}).verdict, Verdict::error);
}

TEST(EntryComparison, ProgramsAndHostsDoNotOutvoteEachOther) {
  for (const char* key : {fact::program, fact::host}) {
    const auto side = [&](const std::string& prefix, double first) {
      Files files;
      for (const char* name : {"1", "2", "3"}) {
        files.push_back(
            file_of({timed("base", {files.empty() ? first : 1})}, {{key, prefix + name}}));
      }
      return files;
    };
    const ComparedEntry entry = compared(side("x", 1), side("x", 1.2)).entries.at(0);
    EXPECT_EQ(entry.name, "x1: base");
    EXPECT_EQ(entry.verdict, Verdict::fail);
    // A pool hands out other hosts, whose files are one more run each. Nothing says which program
    // has become which.
    const auto renamed = compared(side("x", 1), side("y", 1)).entries;
    EXPECT_EQ(renamed.empty() ? 0 : renamed.at(0).before.samples,
              key == std::string(fact::host) ? 3U : 0U);
  }
}

}  // namespace umgate::entry_comparison_test
