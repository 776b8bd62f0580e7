// `compare` on other programs' benchmarks.

#include "judge/entry_comparison.hpp"

#include <cmath>
#include <random>

#include "made_runs.hpp"
#include "scratch_folder.hpp"

namespace umgate::entry_comparison_test {

using Files = std::vector<Import>;

Import file_of(const std::vector<Entry>& entries, const Facts& facts = {}) {
  return {"made.json", "", facts, entries};
}

Import repetitions(const std::vector<double>& times) {
  Import file = file_of({});
  for (const double seconds : times) file.entries.push_back({"a", seconds});
  return file;
}

Files runs(const std::vector<double>& times) {
  Files files;
  for (const double seconds : times) files.push_back(repetitions({seconds}));
  return files;
}

Comparison compared(const Files& before, const Files& after, const EntryPolicy& policy = {}) {
  Comparison comparison;
  compare_entries({{.path = "old", .imports = before}}, {{.path = "new", .imports = after}}, policy,
                  comparison);
  return comparison;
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
      for (int count = 0; count < layout.repetitions; ++count) {
        file.entries.push_back({std::to_string(index), level * wander(random)});
      }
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
  // The 99% point of Student's t with four degrees of freedom is 4.604.
  EXPECT_NEAR(std::log(entry.change.span().high / 2), 4.604 * 0.01 * std::sqrt(2.0 / 3), 1e-5);
  EXPECT_EQ(entry.verdict, Verdict::fail);
}

TEST(EntryComparison, NoiseExcusesOnlyASmallSlowdown) {
  const Files before = {repetitions({0.95, 1, 1.05})};
  const Comparison small = compared(before, {repetitions({1.05, 1.1, 1.15})});
  EXPECT_EQ(small.verdict, Verdict::pass);
  EXPECT_TRUE(made::mentions(small.notes, "a wide margin"));
  EXPECT_EQ(compared(before, {repetitions({1.2, 1.5, 1.9})}).verdict, Verdict::inconclusive);
  // A cold first repetition makes a doubling look like no change.
  EXPECT_EQ(compared({repetitions({4, 1})}, {repetitions({2, 2})}).verdict, Verdict::inconclusive);
}

TEST(EntryComparison, GoodRunsDoNotOutvoteTheNewest) {
  const Files before = runs({1, 1.01, 0.99, 1, 1});
  EXPECT_TRUE(needs_attention(compared(before, runs({1, 1, 1, 1, 1, 1, 1, 2})).verdict));
  Files after = runs({2, 1, 1, 1, 1, 1, 1, 1});
  EXPECT_EQ(compared(before, after).verdict, Verdict::pass);
  after[0].date = "2027-01-01";
  EXPECT_TRUE(needs_attention(compared(before, after).verdict));
}

TEST(EntryComparison, ALossInTheNewestTwoRunsIsNoStall) {
  std::mt19937 random(5);
  const Files before = noisy(random, {5, 1}, 0.005, unchanged);
  Files after = noisy(random, {5, 1}, 0.005, unchanged);
  after[4].entries[0].seconds *= 1.25;
  EXPECT_EQ(compared(before, after).verdict, Verdict::pass);
  after[3].entries[0].seconds *= 1.25;
  EXPECT_EQ(compared(before, after).verdict, Verdict::inconclusive);
}

TEST(EntryComparison, NoiseSeldomFailsAnyOfManyEntries) {
  std::mt19937 random(1);
  int alarms = 0;
  for (const Layout layout : layouts) {
    for (int trial = 0; trial < 10; ++trial) {
      // A plain tolerance of 5% would fail about ten entries of each trial.
      const Files before = noisy(random, layout, 0.02, unchanged);
      alarms +=
          compared(before, noisy(random, layout, 0.02, unchanged)).verdict == Verdict::pass ? 0 : 1;
    }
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

TEST(EntryComparison, OneStallHidesNoSlowdown) {
  std::mt19937 random(4);
  Files before = noisy(random, {1, 3}, 0.005, unchanged);
  before[0].entries[0].seconds *= 3;
  const Files after = noisy(random, {1, 3}, 0.005, [](int index) { return index == 0 ? 1.2 : 1; });
  EXPECT_EQ(compared(before, after).entries.at(0).verdict, Verdict::fail);
}

TEST(EntryComparison, NamesNewAndVanishedEntries) {
  const Entry never{.name = "never", .error = "no peer", .skipped = true};
  const Files before = {file_of({{"kept", 1}, {"gone", 1}, {"dropped", 1}, never})};
  const Files after = {file_of({{"kept", 1},
                                {"fresh", 1},
                                never,
                                {.name = "dropped", .error = "too large", .skipped = true}})};
  const Comparison comparison = compared(before, after);
  EXPECT_EQ(comparison.verdict, Verdict::pass);
  EXPECT_EQ(comparison.notes,
            (std::vector<std::string>{
                "entries measured before and not after: dropped (skipped: too large), gone",
                "new entries, so not compared: fresh"}));
  EXPECT_EQ(compared(before, after, {.strict = true}).verdict, Verdict::fail);
  const auto only_kept = [](const std::string& name) { return name == "kept"; };
  EXPECT_EQ(compared(before, after, {.strict = true, .selects = only_kept}).verdict, Verdict::pass);
}

TEST(EntryComparison, AnErrorIsRedUntilItIsMended) {
  const Files good = {file_of({{"a", 1}, {"b", 1}})};
  const Files broken = {file_of({{"a", 1}, {"b", 1}, {.name = "b", .error = "out of memory"}})};
  EXPECT_EQ(compared(good, broken).verdict, Verdict::error);
  EXPECT_EQ(compared(broken, broken).verdict, Verdict::error);
  EXPECT_EQ(compared(broken, good).verdict, Verdict::pass);
  EXPECT_TRUE(refuses([] { compared(runs({1}), runs({0})); }, "is not above 0"));
}

TEST(EntryComparison, ProgramsAndHostsDoNotOutvoteEachOther) {
  for (const char* key : {fact::program, fact::host}) {
    const auto side = [&](const std::string& prefix, double first) {
      Files files;
      for (const char* name : {"1", "2", "3"}) {
        files.push_back(file_of({{"base", files.empty() ? first : 1}}, {{key, prefix + name}}));
      }
      return files;
    };
    const ComparedEntry entry = compared(side("x", 1), side("x", 1.2)).entries.at(0);
    EXPECT_EQ(entry.name, "x1: base");
    EXPECT_EQ(entry.verdict, Verdict::fail);
    // Where all of the names have changed, each file is one more run.
    EXPECT_EQ(compared(side("x", 1), side("y", 1)).entries.at(0).before.samples, 3U);
  }
}

}  // namespace umgate::entry_comparison_test
