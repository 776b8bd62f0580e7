#include <gtest/gtest.h>

#include <unistd.h>

#include <fstream>

#include <umgate/error.hpp>

#include "unit/made_runs.hpp"

namespace umgate::made {
namespace {

// A folder of shipped files and one of the user's, and a judge that reads both.
class ChoosingThresholds : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(root_ / "mine");
    write("shipped/discrete.toml", R"("fault/copy" = { max = 40 })");
    write("shipped/made.toml", R"("copy/kernel" = { max = 20 })", R"(gpus = ["Made GPU"])");
  }
  void TearDown() override { fs::remove_all(root_); }

  void write(const std::string& name, const std::string& ratios, const std::string& head = "") {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(root_ / name) << "format = 1\n" << head << "\n[ratios]\n" << ratios << '\n';
  }
  void calibrate_into(const std::string& name, const umgate::Run& run) {
    std::ofstream(root_ / name) << calibration_text(calibration_on(run));
  }
  [[nodiscard]] Judge judge(const std::string& path = "mine") const {
    return {scenarios, Thresholds({root_ / path}, root_ / "shipped"), {}};
  }
  [[nodiscard]] JudgedRun on(const Times& times, const std::string& path = "mine") const {
    return judge(path).judge(run_of(times));
  }

  // Measures `link` until the judge is done, with the times that each process in turn will find.
  // The last of them lasts. Returns the verdict and the number of waits.
  [[nodiscard]] std::pair<Verdict, int> live(const std::vector<Times>& host,
                                             int patience = 10) const {
    const Judge gate = judge();
    umgate::Run run;
    Attempt& attempt = run.attempts.emplace_back(attempt_at(scenarios.front(), {host.front()}));
    attempt.patience = 180;
    int waits = 0;
    for (auto step = gate.next_step(attempt).kind; step != NextStep::done;
         step = gate.next_step(attempt).kind) {
      if (step == NextStep::wait && waits == patience) break;
      waits += step == NextStep::wait ? 1 : 0;
      add_process(attempt, host[std::min(attempt.processes.size(), host.size() - 1)],
                  step == NextStep::wait ? 1 : 0);
    }
    return {gate.judge(run).verdict, waits};
  }

 private:
  fs::path root_ = fs::temp_directory_path() / ("umgate-choice-" + std::to_string(getpid()));
};

TEST_F(ChoosingThresholds, TheModelsFileAndItsClassBothApply) {
  EXPECT_EQ(on(healthy).verdict, Verdict::pass);
  EXPECT_EQ(on(slowed("copy", 2.1)).verdict, Verdict::fail);
  EXPECT_EQ(on(slowed("fault", 5.1)).verdict, Verdict::fail);
}

TEST_F(ChoosingThresholds, AUsersFileForTheModelComesFirstWhateverItsSpacesAndCase) {
  write("mine/gpu.toml", R"("copy/kernel" = { max = 11 })", R"(gpus = ["made gpu "])");
  EXPECT_EQ(on(slowed("copy", 1.2)).verdict, Verdict::fail);
}

TEST_F(ChoosingThresholds, AFileThatNearlyNamesTheGpuIsPointedOut) {
  for (const std::string name : {"Made", "Made-GPU"}) {
    write("mine/gpu.toml", R"("copy/kernel" = { max = 11 })", "gpus = [\"" + name + "\"]");
    EXPECT_TRUE(mentions(on(healthy).notes, "it lists '" + name));
  }
}

TEST_F(ChoosingThresholds, AnEmptyFolderAndFilesInASubfolderArePointedOut) {
  EXPECT_TRUE(mentions(on(healthy).notes, "mine holds no .toml file"));
  write("mine/gpu.toml", "");
  EXPECT_TRUE(on(healthy).notes.empty());
  write("mine/downloaded/gpu.toml", "");
  EXPECT_TRUE(mentions(on(healthy).notes, "downloaded was not used"));
}

TEST_F(ChoosingThresholds, ACalibrationHidesNoLimitEvenIfItAloneIsNamed) {
  const Times broken = slowed("fault", 6);
  calibrate_into("mine/c.toml", run_of(broken));
  EXPECT_EQ(on(broken).verdict, Verdict::fail);
  EXPECT_EQ(on(broken, "mine/c.toml").verdict, Verdict::fail);
}

TEST_F(ChoosingThresholds, AWaiverBesideACalibrationAppliesAndIsListed) {
  calibrate_into("mine/c.toml", run_of(healthy));
  write("mine/waiver.toml", R"("fault/copy" = { report = true })");
  const JudgedRun run = on(slowed("fault", 6));
  EXPECT_EQ(run.verdict, Verdict::pass);
  ASSERT_EQ(run.coverage.consents.size(), 1U);
  EXPECT_EQ(run.coverage.consents.front().id, "fault/copy");
  EXPECT_EQ(run.coverage.unjudged_groups, std::vector<std::string>{"managed"});
}

TEST_F(ChoosingThresholds, TwoCalibrationsOfOneGpuInAFolderAreRefused) {
  calibrate_into("mine/a.toml", run_of(healthy));
  calibrate_into("mine/b.toml", run_of(healthy));
  EXPECT_THROW((void)judge(), InputError);
}

TEST_F(ChoosingThresholds, ABenchmarksRuleComesFromTheNearestFileAndTheMostExactName) {
  write("mine/base.toml", R"([benchmarks]
      "copy/64" = { tolerance = 0.5 }
      "sort [Device=?]*" = { gate = false })");
  write("mine/rules.toml", R"([benchmarks]
      "copy*" = { tolerance = 0.1, gate = false }
      "copy/*/threads:*" = { tolerance = 0.2 }
      "copy/8" = { gate = true })",
        R"(extends = "base")");
  const Bounds bounds = judge().bounds_for({}, false);
  const auto rule = [&](const std::string& name) {
    return std::pair(bounds.rule_for(name).tolerance.value_or(0),
                     bounds.rule_for(name).gate.value_or(true));
  };
  EXPECT_EQ(rule("copy/64"), std::pair(0.1, false));
  EXPECT_EQ(rule("copy/8"), std::pair(0.0, true));
  EXPECT_EQ(rule("copy/8/threads:2"), std::pair(0.2, true));
  EXPECT_EQ(rule("sort [Device=?] 4"), std::pair(0.0, false));
  EXPECT_EQ(rule("sort [Device=0] 4"), std::pair(0.0, true));
  EXPECT_EQ(bounds.unused_rules({"copy/8", "copy/64", "copy/8/threads:2"}).size(), 1U);
}

class Waiting : public ChoosingThresholds {
 protected:
  void SetUp() override {
    ChoosingThresholds::SetUp();
    calibrate_into("mine/c.toml", run_of(healthy));
  }
};

TEST_F(Waiting, AGreenRunWaitsForNothing) {
  EXPECT_EQ(live({healthy}), std::pair(Verdict::pass, 0));
}

TEST_F(Waiting, ASpellThatEndsPassesAndOneThatLastsFails) {
  const Times spell = slowed("copy", 1.2);
  EXPECT_EQ(live({spell, spell, spell, spell, healthy}), std::pair(Verdict::pass, 5));
  EXPECT_EQ(live({spell}), std::pair(Verdict::fail, 10));
  EXPECT_EQ(live({spell}, 0), std::pair(Verdict::fail, 0));
}

TEST_F(Waiting, NothingWaitsForASlowGpuAGrossLossOrABrokenLimit) {
  EXPECT_EQ(live({slowed("kernel", 1.05)}), std::pair(Verdict::fail, 0));
  EXPECT_EQ(live({slowed("copy", 1.9)}), std::pair(Verdict::fail, 0));
  write("mine/gpu.toml", R"("copy/kernel" = { max = 11 })", R"(gpus = ["Made GPU"])");
  EXPECT_EQ(live({slowed("copy", 1.2)}), std::pair(Verdict::fail, 0));
}

TEST_F(Waiting, AGoodProcessClearsNoMissThatComesAfterIt) {
  const Times spell = slowed("copy", 1.2);
  umgate::Run run;
  run.attempts = {attempt_at(scenarios.front(), {healthy, healthy, spell})};
  run.attempts.front().patience = 180;
  EXPECT_EQ(judge().judge(run).verdict, Verdict::inconclusive);
}

TEST_F(Waiting, ARatioThatMissesLaterIsWaitedForInItsTurn) {
  const Catalog two = {
      chain("two", "transfer", {{"in", Part::link}, {"kernel", Part::gpu}, {"out", Part::link}})};
  const Times good = {{"in", 1e-3}, {"kernel", 1e-4}, {"out", 1e-3}};
  const auto verdict_after = [&](const Times& last) {
    umgate::Run run;
    Attempt& attempt =
        run.attempts.emplace_back(attempt_at(two[0], std::vector(2, slowed("out", 1.2, good))));
    attempt.patience = 180;
    for (int process = 0; process < 3; ++process) add_process(attempt, last, 1);
    return judged(run, {calibration_on(run_of(good, two))}).verdict;
  };
  EXPECT_EQ(verdict_after(good), Verdict::pass);
  EXPECT_EQ(verdict_after(slowed("in", 1.2, good)), Verdict::inconclusive);
  EXPECT_EQ(verdict_after(slowed("in", 2, good)), Verdict::inconclusive);
  EXPECT_EQ(verdict_after(slowed("out", 1.2, good)), Verdict::fail);
}

// The host was 8% faster in one run of the calibration, so it may be so again under an 8% loss.
TEST_F(Waiting, AMomentAtTheUsualLevelDoesNotClearAConfirmedMiss) {
  const Catalog link = {scenarios.front()};
  const Times best = slowed("copy", 1 / 1.08);
  const Times loss = slowed("copy", 1.08);
  std::vector runs(usual_runs, judged(run_of(healthy, link)));
  runs.front() = judged(run_of(best, link));
  const auto file =
      parse_threshold_file(calibration_text(calibrate(runs, {}, "2027-01-01")), "made.toml");
  const auto verdict_after = [&](const std::vector<Times>& later) {
    umgate::Run run = run_of(loss, link);
    run.attempts.front().patience = 180;
    for (const Times& times : later) add_process(run.attempts.front(), times, 1);
    return judged(run, {file}).verdict;
  };
  EXPECT_EQ(verdict_after({loss, loss}), Verdict::fail);
  EXPECT_EQ(verdict_after({healthy}), Verdict::fail);
  EXPECT_EQ(verdict_after({loss, best}), Verdict::fail);
  EXPECT_EQ(verdict_after({healthy, healthy}), Verdict::inconclusive);
  EXPECT_EQ(verdict_after({healthy, healthy, healthy, loss}), Verdict::inconclusive);
  EXPECT_EQ(verdict_after({healthy, healthy, healthy}), Verdict::pass);
}

TEST_F(Waiting, AMissThatACalibratingRunAlsoShowedIsRedOnlyAfterWaiting) {
  const Catalog link = {scenarios.front()};
  std::vector runs(usual_runs, judged(run_of(healthy, link)));
  runs.front() = judged(run_of(slowed("copy", 1.1), link));
  const auto file =
      parse_threshold_file(calibration_text(calibrate(runs, {}, "2027-01-01")), "made.toml");
  const auto verdict_of = [&](double factor, std::size_t processes) {
    umgate::Run run;
    run.attempts = {attempt_at(link.front(), std::vector(processes, slowed("copy", factor)))};
    return judged(run, {file}).verdict;
  };
  EXPECT_EQ(verdict_of(1.07, 2), Verdict::inconclusive);
  EXPECT_EQ(verdict_of(1.07, 10), Verdict::fail);
  EXPECT_EQ(verdict_of(1.12, 2), Verdict::fail);
}

TEST_F(Waiting, ALossInMostSamplesShowsThoughTheFastTenthHolds) {
  umgate::Run run = run_of(healthy, {scenarios.front()});
  for (Sample& sample : run.attempts.front().samples) {
    if (sample.name == "link:copy" && sample.round > 1) sample.seconds *= 1.25;
  }
  EXPECT_EQ(judge().judge(run).verdict, Verdict::fail);
}

TEST(Stalls, AnArmThatAlwaysStalledFailsOnlyBeyondChance) {
  const auto stalling = [](std::size_t rounds, std::size_t stalls) {
    umgate::Run run = run_of(healthy, {scenarios.front()});
    std::vector<Sample> samples;
    for (Sample sample : run.attempts.front().samples) {
      const double usual = sample.seconds;
      for (; sample.round < rounds; sample.round += least_samples) {
        sample.seconds = usual * (sample.name == "link:copy" && sample.round < stalls ? 3 : 1);
        samples.push_back(sample);
      }
    }
    run.attempts.front().samples = samples;
    return run;
  };
  const ThresholdFile calibration = calibration_on(stalling(10, 2));
  EXPECT_EQ(judged(stalling(50, 14), {calibration}).verdict, Verdict::pass);
  EXPECT_EQ(judged(stalling(50, 20), {calibration}).verdict, Verdict::fail);
}

}  // namespace
}  // namespace umgate::made
