// A lesson's markers, and the verdict on what was published between them.

#include "judge/published.hpp"
#include "made_runs.hpp"
#include "publish/markers.hpp"
#include "scratch_folder.hpp"

namespace umgate::publish_test {

const std::string table = "| name | ms |\n|---|--:|\n| cold\\_run | 69.916 |\n";
const Published record{0.3, "Made GPU", default_size, false, {{"fault/copy", 8}}, digest_of(table)};

Recheck rechecked(const made::Times& times, const Published& published = record,
                  const std::string& visible = table) {
  return recheck(published, digest_of(visible), "", made::judged(made::run_of(times)));
}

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

TEST(Recheck, HoldsEachRatioWithinTheToleranceBothWays) {
  for (const double factor : {0.71, 1.29}) {
    EXPECT_EQ(rechecked(made::slowed("fault", factor)).verdict, Verdict::pass);
  }
  for (const double factor : {0.69, 1.31}) {
    EXPECT_EQ(rechecked(made::slowed("fault", factor)).verdict, Verdict::fail);
  }
}

TEST(Recheck, FailsAnEditedTableAndSaysWhereItCannotTell) {
  EXPECT_EQ(rechecked(made::healthy, record, "edited").verdict, Verdict::fail);
  Published old = record;
  old.digest.clear();
  const Recheck result = rechecked(made::healthy, old, "edited");
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_TRUE(made::mentions(result.notes, "cannot show whether the visible table was edited"));
}

TEST(Replacing, LosesNothingOnlyForANewerTakeOfTheSameTable) {
  const auto changed = [](auto change) {
    Published other = record;
    change(other);
    return other;
  };
  const Published simulated = changed([](Published& other) { other.simulated = true; });
  EXPECT_FALSE(loss_by_replacing(record, record));
  EXPECT_FALSE(loss_by_replacing(simulated, record));
  EXPECT_TRUE(loss_by_replacing(record, simulated));
  EXPECT_TRUE(loss_by_replacing(record, changed([](Published& other) { other.gpu = "Other"; })));
  EXPECT_TRUE(loss_by_replacing(record, changed([](Published& other) { other.ratios.clear(); })));
}

std::string bare(const std::string& name) {
  return "<!-- umgate:begin " + name + " -->\n<!-- umgate:end -->\n";
}

TEST(MarkedPage, ReplacesOneNamedTableAndReadsItBack) {
  const MarkedPage page(bare("") + "between\n" + bare("t4.b") + "after", "page.md");
  const std::string block = marked_block("t4.b", record, table);
  const std::string text = page.with(page.table("t4.b"), block);
  EXPECT_EQ(text, bare("") + "between\n" + block + "\nafter");

  const MarkedPage again(text, "page.md");
  EXPECT_FALSE(again.table("").published);
  const MarkedTable& written = again.table("t4.b");
  EXPECT_EQ(written.published.value().ratios, record.ratios);
  EXPECT_EQ(written.published.value().digest, written.digest);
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
