#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "scratch_folder.hpp"
#include "support/dates.hpp"
#include "support/name_filter.hpp"
#include "support/toml_table.hpp"
#include "support/toml_writer.hpp"

namespace umgate::support_test {

std::string text_of(const fs::path& path) { return read_file(path, 1000); }

std::string name_of_descriptor(int number) { return "/dev/fd/" + std::to_string(number); }

TEST(ReplaceFile, KeepsTheModeAndALink) {
  ScratchFolder folder;
  const fs::path file = folder.write("file", "old");
  fs::permissions(file, fs::perms(0640));
  fs::create_symlink("file", folder.path / "link");
  replace_file(folder.path / "link", "new");
  EXPECT_EQ(text_of(file), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms(0640));
  EXPECT_TRUE(fs::is_symlink(folder.path / "link"));
}

TEST(ReplaceFile, WritesThroughALinkToAFileThatIsNotThereYet) {
  const ScratchFolder folder;
  fs::create_symlink("later", folder.path / "link");
  replace_file(folder.path / "link", "new");
  EXPECT_EQ(text_of(folder.path / "later"), "new");
}

TEST(ReplaceFile, KeepsTheOwner) {
  constexpr uid_t owner = 1234;
  constexpr uid_t colleague = 1235;
  ScratchFolder folder;
  const fs::path file = folder.write("file", "old");
  if (chown(file.c_str(), owner, owner) != 0) GTEST_SKIP() << "only root can give a file away";
  const auto expect_kept = [&](const std::string& text) {
    struct stat now {};
    ASSERT_EQ(stat(file.c_str(), &now), 0);
    EXPECT_EQ(std::pair(now.st_uid, now.st_gid), std::pair(owner, owner));
    EXPECT_EQ(text_of(file), text);
  };
  replace_file(file, "written by root");
  expect_kept("written by root");

  fs::permissions(folder.path, fs::perms::all);
  fs::permissions(file, fs::perms(0666));
  ASSERT_EQ(seteuid(colleague), 0);
  EXPECT_NO_THROW(replace_file(file, "shorter"));
  ASSERT_EQ(seteuid(0), 0);
  expect_kept("shorter");
}

TEST(ReplaceFile, AppendsToAStreamThatLeadsToAFile) {
  const ScratchFolder folder;
  const fs::path log = folder.path / "job.log";
  const Descriptor stream(open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  // This is how /dev/stdout leads to a descriptor.
  fs::create_symlink(name_of_descriptor(stream.get()), folder.path / "stdout");
  ASSERT_TRUE(write_all(stream, "before "));
  replace_file(folder.path / "stdout", "report ");
  ASSERT_TRUE(write_all(stream, "after"));
  EXPECT_EQ(text_of(log), "before report after");
}

TEST(ReadFile, ReadsAPipeButWaitsForNoWriter) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const Descriptor reading(ends[0]);
  ASSERT_TRUE(write_all(Descriptor(ends[1]), "piped"));
  EXPECT_EQ(text_of(name_of_descriptor(reading.get())), "piped");

  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder.path / "x.json").c_str(), 0600), 0);
  EXPECT_TRUE(refuses([&] { text_of(folder.path / "x.json"); }, "x.json: is a pipe"));
}

TEST(Dates, SortByTheirInstant) {
  EXPECT_EQ(in_utc("2026-10-25T02:50:00+02:00"), "2026-10-25T00:50:00.000Z");
  EXPECT_EQ(in_utc("2026-10-25T02:10:00+01:00"), "2026-10-25T01:10:00.000Z");
  EXPECT_EQ(in_utc("2026-12-31T20:00:00.25-05:30"), "2027-01-01T01:30:00.250Z");
  for (const char* kept : {"", "May", "2018-05-23 17:33:14", "2026-01-31T08:15:00.123Z"}) {
    EXPECT_EQ(in_utc(kept), kept);
  }
}

TEST(NameFilter, MatchesAsGoogleBenchmarkDoes) {
  EXPECT_TRUE(name_filter("sort|copy")("BM_copy/8"));
  EXPECT_FALSE(name_filter("^copy")("BM_copy/8"));
  EXPECT_FALSE(name_filter("-copy")("BM_copy/8"));
  EXPECT_TRUE(name_filter("-copy")("BM_sort/8"));
  EXPECT_TRUE(refuses([] { name_filter("sort("); }, "is not a regular expression"));
}

TEST(Toml, ReadsBackWhatItWrote) {
  const std::string awkward = "a \"b\" \\ \t\n\x01 é " + std::string(200, '[');
  TomlWriter writer;
  writer.value("gpus", std::vector<std::string>{awkward, "B"});
  writer.table("ratios");
  writer.row(awkward,
             {{"min", 1.23456789}, {"max", 2e9}, {"runs", std::int64_t{7}}, {"report", true}});
  writer.value("gpu.name", awkward);
  EXPECT_EQ(std::ranges::count(writer.text(), '\n'), 5) << writer.text();

  const TomlTable root = TomlTable::parse(writer.text(), "made.toml");
  EXPECT_EQ(root.texts("gpus"), (std::vector<std::string>{awkward, "B"}));
  EXPECT_EQ(root.table("ratios").text("gpu.name"), awkward);
  const TomlTable row = root.table("ratios").table(awkward);
  EXPECT_EQ(row.number("min"), 1.23457);
  EXPECT_EQ(row.number("max"), 2e9);
  EXPECT_EQ(row.number("runs"), 7);
  EXPECT_TRUE(row.flag("report"));
}

TEST(Toml, BracketsInCommentsAndTextsAreNoNesting) {
  const std::string open(40, '[');
  const std::string text =
      "# " + open + "\na = '" + open + "\\' # it's\nb = \"\\\"" + open + "\"\n";
  EXPECT_EQ(TomlTable::parse(text, "made.toml").text("b"), '"' + open);
  EXPECT_TRUE(
      refuses([&] { TomlTable::parse(text + "c = " + open, "made.toml"); }, "made.toml:4: nested"));
}

}  // namespace umgate::support_test
