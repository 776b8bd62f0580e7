// A lesson's markers, and the verdict on what was published between them.

#include "judge/published.hpp"
#include "publish/markers.hpp"
#include "scratch_folder.hpp"

namespace umgate::publish_test {

const std::string table = "| name | ms |\n|---|--:|\n| cold\\_run | 69.916 |\n";
const Column column{"", "Made GPU", default_size, false, {{"fault/copy", 8}}, {{"fault", 2}}};
const Published record{.columns = {column}};

// Published pages hold digests, so the function may never change.
TEST(Digest, IsTheCrc32OfWhatAReaderSees) {
  EXPECT_EQ(digest_of("123 456\r\n|---|\n78\\9\n"), "cbf43926");
}

TEST(Digest, SurvivesAFormatterAndNoEdit) {
  EXPECT_EQ(
      digest_of("\r\n| name     |     ms |\r\n| :------- | -----: |\r\n| cold_run | 69.916 |"),
      digest_of(table));
  EXPECT_NE(digest_of("| name | ms |\n|---|--:|\n| cold\\_run | 6.9916 |\n"), digest_of(table));
  EXPECT_NE(digest_of(table + "A remark.\n"), digest_of(table));
}

// `spread` is how far the interval reaches to each side.
Verdict rechecked(const std::string& row, double factor, double spread = 0) {
  Column now = column;
  const double ratio = now.ratios.at("fault/copy") *= factor;
  now.times.at("fault") *= factor;
  now.estimates["fault/copy"] = {ratio, Interval{ratio * (1 - spread), ratio * (1 + spread)}, 10};
  return recheck(record, 0, now, {row}).at(0).verdict;
}

TEST(Recheck, HoldsRatiosAndTimesWithinTheirTolerancesBothWays) {
  for (const auto& [row, tolerance] : {std::pair("fault/copy", 0.3), {"fault", 0.4}}) {
    for (const double side : {-1, 1}) {
      EXPECT_EQ(rechecked(row, 1 + side * (tolerance - 0.01)), Verdict::pass);
      EXPECT_EQ(rechecked(row, 1 + side * (tolerance + 0.01)), Verdict::fail);
    }
  }
}

TEST(Recheck, AnIntervalAcrossTheToleranceDecidesNothing) {
  EXPECT_EQ(rechecked("fault/copy", 1.29, 0.05), Verdict::inconclusive);
  EXPECT_EQ(rechecked("fault/copy", 1.31, 0.05), Verdict::inconclusive);
  EXPECT_EQ(rechecked("fault/copy", 1.5, 0.05), Verdict::fail);
}

TEST(Replacing, LosesNothingOnlyForANewerTakeOfTheSameColumn) {
  const auto changed = [](auto change) {
    Column other = column;
    change(other);
    return other;
  };
  const Column simulated = changed([](Column& other) { other.simulated = true; });
  EXPECT_FALSE(loss_by_replacing(column, column));
  EXPECT_FALSE(loss_by_replacing(simulated, column));
  EXPECT_TRUE(loss_by_replacing(column, simulated));
  EXPECT_TRUE(loss_by_replacing(column, changed([](Column& other) { other.gpu = "Other"; })));
  EXPECT_TRUE(loss_by_replacing(column, changed([](Column& other) { other.ratios.clear(); })));
}

std::string bare(const std::string& name) {
  return "<!-- umgate:begin " + name + " -->\n<!-- umgate:end -->\n";
}

TEST(MarkedPage, ReplacesOneNamedTableAndReadsItBack) {
  const MarkedPage page(bare("") + "between\n" + bare("t4.b") + "after", "page.md");
  const std::string block = marked_block("t4.b", record, table);
  const std::string text = page.with(page.table("t4.b"), block).text();
  EXPECT_EQ(text, bare("") + "between\n" + block + "\nafter");

  const MarkedPage again(text, "page.md");
  EXPECT_TRUE(again.table("").published.columns.empty());
  const MarkedTable& written = again.table("t4.b");
  EXPECT_EQ(written.published.columns.at(0).ratios, column.ratios);
  EXPECT_EQ(written.published.digest, written.digest);
}

TEST(MarkedPage, RefusesANameThatIsAbsentDoubledOrOdd) {
  const auto refused = [](const std::string& text, const std::string& name, const char* cause) {
    return refuses([&] { return MarkedPage(text, "page.md").table(name).place; }, cause);
  };
  EXPECT_EQ(MarkedPage(bare("t4"), "page.md").table("").place, "page.md:1");
  EXPECT_TRUE(refused(bare("t4") + bare("wsl"), "", "choose one with --name: t4, wsl"));
  EXPECT_TRUE(refused(bare("t4"), "wsl", "<!-- umgate:begin wsl -->"));
  EXPECT_TRUE(refused(bare("t4") + bare("t4"), "t4", "page.md:3: a second umgate:begin"));
  EXPECT_TRUE(refused(bare("a/b"), "", "'a/b' cannot be a table's name"));
}

}  // namespace umgate::publish_test
