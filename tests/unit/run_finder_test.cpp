// Finding runs on disk, and dividing them between the sides of a comparison.

#include "results/run_finder.hpp"

#include <sys/stat.h>

#include "made_runs.hpp"
#include "results/result_writer.hpp"
#include "results/run_dates.hpp"
#include "results/sides.hpp"
#include "scratch_folder.hpp"

namespace umgate::run_finder_test {

using Runs = std::vector<umgate::Run>;

std::string name_on(int day) { return "2027010" + std::to_string(day) + "T120000.000Z-0000abcd"; }

fs::path store(ScratchFolder& folder, int day, const fs::path& name) {
  Attempt attempt = made::attempt_at(made::scenarios[0], {made::healthy});
  attempt.run = name_on(day);
  attempt.date = date_in_name(attempt.run).value();
  return folder.write(name / "link.json", result_text(attempt)).parent_path();
}

Runs runs_in(const std::vector<fs::path>& paths) {
  Runs runs;
  for_each_run(
      paths, [](const std::string&) { return false; },
      [&](umgate::Run&& run) { runs.push_back(std::move(run)); });
  return runs;
}

TEST(RunFinder, AnEmptyRunFolderIsAnUnfinishedRunOfTheSameMachine) {
  ScratchFolder folder;
  store(folder, 2, name_on(2));
  for (const std::string& name : {name_on(1), name_on(3), std::string("notes")}) {
    fs::create_directory(folder.path / name);
  }
  fs::create_directory_symlink(name_on(3), folder.path / "latest");
  const auto judged = [](const umgate::Run& run) {
    return judge_run(run, made::scenarios, {}, {});
  };

  const Runs runs = runs_in({folder.path});
  ASSERT_EQ(runs.size(), 3U);
  const JudgedRun newest = judged(runs.back());
  EXPECT_EQ(newest.verdict, Verdict::error);
  EXPECT_EQ(newest.date, "2027-01-03T12:00:00.000Z");
  EXPECT_EQ(newest.facts, made::machine);
  EXPECT_EQ(judged(runs_in({folder.path / "latest"}).at(0)).verdict, Verdict::error);
  EXPECT_TRUE(refuses([&] { runs_in({folder.path / "notes"}); }, "holds no result files"));
}

TEST(RunFinder, RefusesAPipeInAFolder) {
  const ScratchFolder folder;
  ASSERT_EQ(mkfifo((folder.path / "x.json").c_str(), 0600), 0);
  EXPECT_TRUE(refuses([&] { runs_in({folder.path}); }, "x.json: is not a regular file"));
}

TEST(Sides, ARunIsNeverItsOwnBaseline) {
  ScratchFolder folder;
  const fs::path first = store(folder, 1, name_on(1));
  const fs::path second = store(folder, 2, name_on(2));
  const fs::path copy = store(folder, 2, "latest");
  for (Sides sides : {Sides{runs_in({folder.path}), runs_in({copy})},
                      Sides{runs_in({first}), runs_in({folder.path})}}) {
    EXPECT_EQ(separate(sides), 1U);
    ASSERT_EQ(std::pair(sides.before.size(), sides.after.size()), std::pair(1UL, 1UL));
    EXPECT_EQ(sides.before[0].attempts.at(0).run, name_on(1));
    EXPECT_EQ(sides.after[0].attempts.at(0).run, name_on(2));
  }
  Sides same{runs_in({second}), runs_in({copy})};
  EXPECT_TRUE(refuses([&] { separate(same); }, "hold the same results"));
}

TEST(Sides, UndatedFilesAreKnownByTheirPaths) {
  ScratchFolder folder;
  const std::string table = R"({"benchmarks": [{"name": "a", "real_time": 1, "time_unit": "s"}]})";
  for (const char* name : {"1.json", "2.json", "3.json"}) folder.write(name, table);
  Sides sides{runs_in({folder.path}), runs_in({folder.path / "." / "3.json"})};
  EXPECT_EQ(separate(sides), 1U);
  EXPECT_EQ(sides.before.at(0).imports.size(), 2U);
}

}  // namespace umgate::run_finder_test
