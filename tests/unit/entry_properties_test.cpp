// What must hold of any verdict on other programs' benchmarks, over seeded evidence.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <tuple>

#include "made_entries.hpp"

namespace umgate::entry_properties {

constexpr unsigned seeds = 200;

// Two sides with up to 24 entries of uneven noise, some of which have changed or stall.
struct Suite {
  std::mt19937 random;
  std::size_t entries = one_of<std::size_t>({1, 3, 6, 24});
  bool paired = random() % 4 == 0;
  made::Files before = {};
  made::Files after = {};

  explicit Suite(unsigned seed) : random(seed) {
    const auto repetitions = one_of<std::size_t>({1, 2, 5});
    before.resize(paired ? 14 : one_of<std::size_t>({1, 2, 5}));
    after.resize(paired ? 14 : one_of<std::size_t>({1, 2, 4, 7}));
    for (std::size_t entry = 0; entry < entries; ++entry) {
      std::lognormal_distribution noise(0.0, one_of({0.002, 0.002, 0.01, 0.05}));
      const double change = one_of({0.8, 1.0, 1.0, 1.0, 1.0, 1.03, 1.07, 1.3});
      for (made::Files* side : {&before, &after}) {
        for (Import& file : *side) {
          std::vector<double> times(repetitions, side == &after ? change : 1);
          for (double& time : times) time *= noise(random) * (random() % 50 == 0 ? 3 : 1);
          file.listing.benchmarks.push_back(made::timed(std::to_string(entry), times));
        }
      }
    }
    if (paired) std::tie(before, after) = std::pair(made::in_turns(before), made::in_turns(after));
  }

  template <typename Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[random() % values.size()];
  }

  static void slow(Import& file, std::size_t entry, double factor) {
    for (double& time : file.listing.benchmarks.at(entry).figures.at(0).values) time *= factor;
  }

  [[nodiscard]] Comparison compared() const {
    return made::compared(before, after, {.strict = true});
  }
};

int gravity(Verdict verdict) { return is_green(verdict) ? 0 : is_red(verdict) ? 2 : 1; }

std::map<std::string, Verdict> verdicts_of(const Comparison& comparison) {
  std::map<std::string, Verdict> verdicts;
  for (const auto& entry : comparison.entries) verdicts[entry.name] = entry.verdict;
  return verdicts;
}

TEST(EntryProperties, SlowingSamplesNeverImprovesAVerdict) {
  std::set<std::string_view> seen;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Suite suite(seed);
    const auto was = verdicts_of(suite.compared());
    for (Import& file : suite.after) {
      for (Benchmark& benchmark : file.listing.benchmarks) {
        for (double& time : benchmark.figures.at(0).values)
          time *= suite.one_of({1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.01, 1.05, 1.5, 10.0});
      }
    }
    for (const auto& [name, verdict] : verdicts_of(suite.compared())) {
      EXPECT_GE(gravity(verdict), gravity(was.at(name))) << seed << " " << name;
      seen.insert(name_of(was.at(name)));
    }
  }
  EXPECT_EQ(seen.size(), 4U);
}

TEST(EntryProperties, NamesAndOrderChangeNoVerdict) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Suite suite(seed);
    const auto was = verdicts_of(suite.compared());
    const std::string suffix = suite.one_of({"_mean", "/manual_time", ": serial", " #2"});
    for (made::Files* side : {&suite.before, &suite.after}) {
      for (Import& file : *side) {
        std::ranges::shuffle(file.listing.benchmarks, suite.random);
        for (Benchmark& benchmark : file.listing.benchmarks) benchmark.name += suffix;
      }
    }
    const auto now = verdicts_of(suite.compared());
    for (const auto& [name, verdict] : was) EXPECT_EQ(now.at(name + suffix), verdict) << seed;
  }
}

TEST(EntryProperties, UnrelatedSeriesNeverMakeAPassOfAFailure) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Suite suite(seed);
    const auto was = verdicts_of(suite.compared());
    // They have the same names, and are of another program.
    Suite other(seed + seeds);
    for (const auto side : {&Suite::before, &Suite::after}) {
      for (Import& file : suite.*side) file.listing.program = "one/bench";
      for (Import& file : other.*side) {
        file.listing.program = "other/bench";
        (suite.*side).push_back(file);
      }
    }
    auto now = verdicts_of(suite.compared());
    for (const auto& [name, verdict] : was) {
      const auto key = std::stoul(name) < other.entries ? "one/bench: " + name : name;
      EXPECT_FALSE(is_red(verdict) && is_green(now.at(key))) << seed << " " << name;
    }
  }
}

TEST(EntryProperties, WhatIsMissingOrSlowIsNoPass) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Suite missing(seed);
    missing.after.back().listing.benchmarks.pop_back();
    EXPECT_EQ(missing.compared().verdict, Verdict::fail) << seed;

    Suite newest(seed);
    Suite::slow(newest.after.back(), 0, 20);
    EXPECT_FALSE(is_green(verdicts_of(newest.compared()).at("0"))) << seed;

    // The loss must be greater than a stall, which may be all that the side before has.
    Suite most(seed);
    for (std::size_t run = 0; 2 * run <= most.after.size(); ++run)
      Suite::slow(most.after.at(run), 0, 5);
    EXPECT_FALSE(is_green(verdicts_of(most.compared()).at("0"))) << seed;
  }
}

TEST(EntryProperties, ALossBeyondWhatAPassCouldMissIsNoPass) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Suite suite(seed);
    const ComparedEntry entry = suite.compared().entries.at(0);
    // A gain in turns is real, so a loss is counted from the base and not from it.
    if (!is_green(entry.verdict) || (suite.paired && entry.change.value < 0.97)) continue;
    for (Import& file : suite.after) Suite::slow(file, 0, 1.03 + entry.could_miss.value());
    EXPECT_FALSE(is_green(suite.compared().entries.at(0).verdict)) << seed;
  }
}

}  // namespace umgate::entry_properties
