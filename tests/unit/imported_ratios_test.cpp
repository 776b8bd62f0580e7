// Ratios between entries that people typed or that other programs measured.

#include "made_runs.hpp"
#include "scratch_folder.hpp"

namespace umgate::imported_ratios_test {

Import table_of(const made::Times& times) {
  Import file{"table.json", "", {}, {}};
  for (const auto& [name, seconds] : times) file.entries.push_back({name, seconds});
  return file;
}

JudgedRun judged(const Import& table, const std::string& ratios, const Policy& policy = {}) {
  Bounds bounds;
  bounds.files.push_back(std::make_shared<const ThresholdFile>(
      parse_threshold_file("format = 1\n[ratios]\n" + ratios, "mine.toml")));
  return judge_run({.path = table.path, .imports = {table}}, made::scenarios, bounds, policy);
}

std::map<std::string, Verdict> verdicts_in(const JudgedRun& run) {
  std::map<std::string, Verdict> verdicts;
  for (const auto& ratio : run.scenarios.at(0).ratios) verdicts[ratio.id] = ratio.verdict;
  return verdicts;
}

const std::string fault_bound = R"("fault/copy" = { max = 10 })";

TEST(TypedRows, CaseAndSpacesDoNotCount) {
  for (const char* row : {"Fault", "fault ", " COLD: fault"}) {
    EXPECT_EQ(judged(table_of({{row, 20}, {"copy", 1}}), fault_bound).verdict, Verdict::fail)
        << row;
  }
}

TEST(TypedRows, EveryUnusedRowIsNamed) {
  const auto run =
      judged(table_of({{"fault", 8}, {"copy", 1}, {"kernl", 1}, {"floor", 1}}), fault_bound);
  EXPECT_TRUE(made::mentions(run.notes, "unknown arm 'kernl'; did you mean 'kernel'"));
  EXPECT_TRUE(made::mentions(run.notes, "'floor' is in no ratio that has both times"));
  EXPECT_EQ(run.notes.size(), 2U);
}

TEST(TypedRows, AFloodOfUnusedRowsIsCounted) {
  made::Times times = {{"fault", 8}, {"copy", 1}};
  for (int row = 0; row < 1000; ++row) times["cold:x" + std::to_string(row)] = 1;
  EXPECT_EQ(judged(table_of(times), fault_bound).notes.back(), "992 more entries are in no ratio");
}

TEST(TypedRows, AreOfTheSizeThatWasGiven) {
  const auto run =
      judged(table_of({{"fault", 20}, {"copy", 1}}), fault_bound, {.size = 20UL << 30U});
  EXPECT_EQ(run.verdict, Verdict::reported);
  EXPECT_EQ(run.scenarios.at(0).size, 20UL << 30U);
}

const std::string family =
    R"(sort = { numerator = "sort/fast/*", denominator = "sort/*", max = 1 })";

TEST(NamedRatios, OneLineBoundsAFamilySizeBySize) {
  Import table =
      table_of({{"sort/8", 1}, {"sort/fast/8", 0.5}, {"sort/64", 10}, {"sort/fast/64", 11}});
  for (const char* name : {"sort/512", "sort/fast/512"}) {
    table.entries.push_back({.name = name, .error = "too large", .skipped = true});
  }
  table.entries.push_back({.name = "sort/8_stddev", .aggregate = true});
  const std::map<std::string, Verdict> expected = {{"sort [8]", Verdict::pass},
                                                   {"sort [64]", Verdict::fail}};
  EXPECT_EQ(verdicts_in(judged(table, family)), expected);
}

TEST(NamedRatios, AMemberWithoutItsPartnerIsBadInput) {
  for (const char* lone : {"sort/64", "sort/fast/64"}) {
    EXPECT_TRUE(refuses(
        [&] {
          judged(table_of({{"sort/8", 1}, {"sort/fast/8", 1}, {lone, 1}}), family);
        },
        "'sort [64]' cannot be judged"));
  }
  EXPECT_TRUE(refuses(
      [] {
        judged(table_of({{"other", 1}}), family);
      },
      "unknown entry 'sort/fast/*'"));
}

TEST(NamedRatios, SuggestsTheNameThatGoogleBenchmarkLengthened) {
  const Import table = table_of({{"new/manual_time", 1}, {"net", 1}, {"old", 1}});
  EXPECT_TRUE(
      refuses([&] { judged(table, R"(a = { numerator = "new", denominator = "old", max = 1 })"); },
              "did you mean 'new/manual_time'"));
}

TEST(NamedRatios, AnEntryOverItselfPointsToCompare) {
  EXPECT_TRUE(refuses(
      [] {
        judged(table_of({{"a", 1}}), R"(a = { numerator = "a", denominator = "a", max = 1 })");
      },
      "umgate compare OLD NEW"));
}

}  // namespace umgate::imported_ratios_test
