#include <gtest/gtest.h>

#include <umgate/error.hpp>

#include "judge/calibration_update.hpp"
#include "report/report.hpp"
#include "unit/made_runs.hpp"

namespace umgate::made {
namespace {

const std::string next_month = "2027-02-01";

Verdict verdict_by(const std::vector<ThresholdFile>& files, const Times& times) {
  return judged(run_of(times), files).verdict;
}

ThresholdFile reread(const ThresholdFile& file) {
  return parse_threshold_file(calibration_text(file), "mine.toml");
}

UpdatedCalibration recalibrated(const ThresholdFile& old, const umgate::Run& run,
                                const std::vector<ThresholdFile>& limits = {}) {
  auto merged = merge_calibration(old, calibration_on(run, next_month), {judged(run, limits)});
  merged.file = reread(merged.file);
  return merged;
}

ThresholdFile accepting(const std::vector<ThresholdFile>& files, const umgate::Run& run,
                        const std::string& until = "", const std::string& date = "2027-01-10") {
  const JudgedRun failed = judged(run, files);
  return reread(accept(files.front(), failed, failures_of(failed), {"known", until}, date));
}

Verdict verdict_in_may(const std::vector<ThresholdFile>& files, const Times& times) {
  umgate::Run run = run_of(times);
  run.attempts.front().date = "2027-05-01T00:00:00.000Z";
  return judged(run, files).verdict;
}

Run without_hmm() {
  Facts facts = machine;
  facts[fact::pageable] = "0";
  umgate::Run run = run_of(healthy, scenarios, facts);
  run.attempts.back().status = Status::skipped;
  run.attempts.back().reason = "it needs HMM";
  return run;
}

TEST(Calibrating, CatchesALossJustPastTheMarginOfEachKindOfWork) {
  const ThresholdFile file = reread(calibration_on(run_of(healthy)));
  for (const auto& [arm, margin] : Times{{"kernel", 1.02}, {"copy", 1.03}, {"fault", 1.10}}) {
    EXPECT_EQ(verdict_by({file}, slowed(arm, margin - 0.005)), Verdict::pass) << arm;
    EXPECT_EQ(verdict_by({file}, slowed(arm, margin + 0.005)), Verdict::fail) << arm;
  }
}

TEST(Calibrating, RefusesRunsOfTwoDriversOrToolkits) {
  for (const char* key : {fact::driver, fact::toolkit}) {
    Facts other = machine;
    other[key] = "another";
    EXPECT_THROW(
        calibrate({judged(run_of(healthy)), judged(run_of(healthy, scenarios, other))}, {}, ""),
        InputError);
  }
}

TEST(Calibrating, TellsASlowSpellAndLeavesItOutOnceItHasPassed) {
  std::vector<JudgedRun> runs(2, judged(run_of(healthy)));
  runs.resize(usual_runs, judged(run_of(slowed("copy", 1.2))));
  EXPECT_EQ(unsteady_ratios(runs, {}), std::vector<std::string>{"copy/kernel"});
  runs.resize(12, judged(run_of(healthy)));
  EXPECT_TRUE(unsteady_ratios(runs, {}).empty());
  umgate::Run waited;
  waited.attempts = {attempt_at(scenarios.front(), std::vector(5, slowed("copy", 1.05)))};
  EXPECT_EQ(judged(waited, {calibrate(runs, {}, "")}).verdict, Verdict::fail);
}

TEST(Calibrating, AWideMarginIsMarkedInEveryVerdictThatRestsOnIt) {
  const ThresholdFile wide = calibrate({judged(run_of(healthy))}, {0.3}, "");
  EXPECT_TRUE(mentions(judged(run_of(healthy), {wide}).coverage.wide_margins, "copy/kernel (30%)"));
  EXPECT_TRUE(
      judged(run_of(healthy), {calibration_on(run_of(healthy))}).coverage.wide_margins.empty());
}

TEST(Calibrating, AVerdictNamesTheScenariosThatWereLeftOut) {
  const ThresholdFile of_link = calibration_on(run_of(healthy, {scenarios.front()}));
  EXPECT_TRUE(mentions(judged(run_of(healthy), {of_link}).notes, "a small loss passes: cold"));
  EXPECT_TRUE(judged(run_of(healthy), {calibration_on(run_of(healthy))}).notes.empty());
}

TEST(Calibrating, ARatioThatVanishesIsLostUnlessItsScenarioWasRevised) {
  const ThresholdFile file = calibration_on(run_of(healthy));
  Declaration shorter = chain("link", "transfer", {{"copy", Part::link}, {"kernel", Part::gpu}});
  EXPECT_EQ(judged(run_of(healthy, {shorter}), {file}).lost,
            std::vector<std::string>{"kernel/floor"});
  shorter.revision = 2;
  EXPECT_TRUE(judged(run_of(healthy, {shorter}), {file}).lost.empty());
}

TEST(Calibrating, ASkipIsALossOnlyAtTheSizeAndRevisionThatWereCalibrated) {
  const ThresholdFile file = calibration_on(run_of(healthy));
  auto run = run_of(healthy);
  Attempt& cold = run.attempts.back();
  cold.status = Status::skipped;
  EXPECT_EQ(judged(run, {file}).verdict, Verdict::fail);
  cold.size *= 100;
  EXPECT_EQ(judged(run, {file}).verdict, Verdict::pass);
  cold.size = default_size;
  cold.scenario.revision = 2;
  EXPECT_EQ(judged(run, {file}).verdict, Verdict::pass);
  EXPECT_TRUE(mentions(judged(run, {file}).notes, "is now skipped"));
}

TEST(Calibrating, AStrictRunMustIncludeTheCalibratedSize) {
  const ThresholdFile file = calibration_on(run_of(healthy));
  auto run = run_of(healthy);
  const Attempt at_size = run.attempts.back();
  run.attempts.back().size *= 2;
  EXPECT_EQ(judged(run, {file}).verdict, Verdict::pass);
  EXPECT_EQ(judged(run, {file}, {.strict = true}).lost, std::vector<std::string>{"fault/copy"});
  run.attempts.push_back(at_size);
  EXPECT_EQ(judged(run, {file}, {.strict = true}).verdict, Verdict::pass);
}

TEST(Judging, ACheckOfDataMakesNoPassOfTimingsThatHaveNoBound) {
  const Declaration data = chain("data", "managed", {});
  EXPECT_EQ(judged(run_of(healthy, {data})).verdict, Verdict::pass);
  const auto run = run_of(healthy, {data, scenarios.back()});
  EXPECT_EQ(judged(run).verdict, Verdict::reported);
  EXPECT_EQ(judged(run, {limit_on("fault/copy", {1, 10})}).verdict, Verdict::pass);
}

TEST(Judging, AStrictFleetDoesNotCoverForAMachineWithoutBounds) {
  Facts other = machine;
  other[fact::gpu_uuid] = "GPU-2";
  const std::vector runs = {judged(run_of(healthy), {calibration_on(run_of(healthy))}),
                            judged(run_of(healthy, scenarios, other))};
  EXPECT_EQ(make_report(runs).verdict, Verdict::pass);
  EXPECT_EQ(make_report(runs, {.demands = {true}}).verdict, Verdict::error);
}

TEST(Diagnosing, ALossInAUsersOwnScenarioPointsToTheirCodeFirst) {
  const auto headline = [](const std::string& group, const Times& times) {
    const Catalog own = {chain("own", group, {{"fault", Part::faults}, {"copy", Part::link}})};
    return judged(run_of(times, own), {calibration_on(run_of(healthy, own))}).causes.at(0).headline;
  };
  const Times alone = slowed("fault", 1.5);
  EXPECT_TRUE(headline("custom", alone).starts_with("A change to the code that you time"));
  EXPECT_TRUE(headline("managed", alone).starts_with("Page faults"));
  EXPECT_TRUE(headline("custom", slowed("copy", 1.5, alone)).starts_with("The link"));
}

TEST(Merging, KeepsWhatWasNotMeasured) {
  const Times fast = slowed("fault", 0.5);
  const auto [file, notes, losses] =
      recalibrated(calibration_on(run_of(healthy)), run_of(fast, {scenarios.back()}));
  EXPECT_EQ(verdict_by({file}, fast), Verdict::pass);
  EXPECT_EQ(verdict_by({file}, healthy), Verdict::fail);
  EXPECT_EQ(verdict_by({file}, slowed("kernel", 1.1, fast)), Verdict::fail);
  EXPECT_TRUE(mentions(notes, "not measured: link"));
}

TEST(Merging, AKeptBoundDoesNotTakeANewKernelForABusyHost) {
  const auto with_latency = [](umgate::Run run, double seconds) {
    for (Attempt& attempt : run.attempts) {
      for (Process& process : attempt.processes) process.memory_latency = seconds;
    }
    return run;
  };
  Facts upgraded = machine;
  upgraded[fact::kernel] = "6.14";
  const ThresholdFile old = calibration_on(with_latency(run_of(healthy), 100e-9));
  const Times slow = slowed("copy", 1.2);
  const auto link = with_latency(run_of(slow, {scenarios.front()}, upgraded), 130e-9);
  const auto [file, notes, losses] = recalibrated(old, run_of(slow, {scenarios.back()}, upgraded));
  EXPECT_EQ(judged(link, {old}).verdict, Verdict::fail);
  EXPECT_EQ(judged(link, {file}).verdict, Verdict::fail);
  EXPECT_TRUE(mentions(notes, "to 6.14"));
}

TEST(Merging, DoesNotForgetALostCapability) {
  const auto [file, notes, losses] = recalibrated(calibration_on(run_of(healthy)), without_hmm());
  EXPECT_EQ(judged(without_hmm(), {file}).verdict, Verdict::fail);
  EXPECT_TRUE(mentions(notes, "umgate accept"));
}

TEST(Merging, DropsARatioThatItsScenarioNoLongerHas) {
  const Declaration shorter =
      chain("link", "transfer", {{"copy", Part::link}, {"kernel", Part::gpu}});
  const auto merged = recalibrated(calibration_on(run_of(healthy)), run_of(healthy, {shorter}));
  EXPECT_EQ(std::ranges::count(merged.file.bounds, "kernel/floor", &Bound::id), 0);
  EXPECT_EQ(std::ranges::count(merged.file.bounds, "fault/copy", &Bound::id), 1);
}

TEST(Merging, KeepsALimitThatWasWrittenByHand) {
  ThresholdFile old = calibration_on(run_of(healthy));
  old.bounds.back().kind = Limit{{std::nullopt, 8.1}};
  const auto merged = recalibrated(old, run_of(healthy));
  EXPECT_EQ(verdict_by({merged.file}, slowed("fault", 1.05)), Verdict::fail);
}

TEST(Merging, TakesOnlyAFileOfTheSameGpuAndSize) {
  const ThresholdFile mine = calibration_on(run_of(healthy));
  Facts other = machine;
  other[fact::gpu_uuid] = "GPU-2";
  ThresholdFile small = mine;
  small.size = 1U << 20U;
  EXPECT_EQ(why_unrelated(mine, mine), "");
  EXPECT_TRUE(
      mentions({why_unrelated(calibration_on(run_of(healthy, scenarios, other)), mine)}, "GPU"));
  EXPECT_TRUE(mentions({why_unrelated(small, mine)}, "size"));
  EXPECT_TRUE(mentions({why_unrelated({}, mine)}, "no calibration"));
}

// Whatever the step between calibrations, a run fails once the total is past the first margin.
TEST(Drifting, NoSeriesOfCalibrationsHidesALoss) {
  for (const auto& [arm, margin] : Times{{"kernel", 0.02}, {"copy", 0.03}, {"fault", 0.10}}) {
    for (const double step : {0.15, 0.4, 0.9, 3.0}) {
      ThresholdFile file = reread(calibration_on(run_of(healthy)));
      for (int count = 1; count < 9; ++count) {
        const double total = count * step;
        const Times times = slowed(arm, 1 + total * margin);
        const auto merged = recalibrated(file, run_of(times));
        EXPECT_EQ(merged.losses.empty(), total < 1) << arm << " " << total;
        if (merged.losses.empty()) file = merged.file;
        EXPECT_EQ(verdict_by({file}, times), total < 1 ? Verdict::pass : Verdict::fail);
      }
    }
  }
}

TEST(Drifting, ArmsThatCreepTogetherAreCaughtToo) {
  const auto all_slowed = [](double factor) {
    return run_of(slowed("fault", factor, slowed("copy", factor)), {scenarios.back()});
  };
  const auto once = recalibrated(calibration_on(all_slowed(1)), all_slowed(1.02));
  EXPECT_TRUE(once.losses.empty());
  EXPECT_FALSE(recalibrated(once.file, all_slowed(1.3)).losses.empty());
}

TEST(Drifting, AWideMarginLastsOnlyAsLongAsItsCalibration) {
  const auto widely = [](const ThresholdFile& old, const Times& times) {
    const std::vector runs{judged(run_of(times))};
    return merge_calibration(old, calibrate(runs, {.least = 0.2}, next_month), runs);
  };
  const ThresholdFile first = calibration_on(run_of(healthy));
  const Times slow = slowed("copy", 1.1);
  EXPECT_FALSE(widely(first, slow).losses.empty());
  const auto wide = widely(reread(widely(first, healthy).file), slow);
  EXPECT_TRUE(wide.losses.empty());
  EXPECT_FALSE(recalibrated(wide.file, run_of(slow)).losses.empty());
  EXPECT_EQ(verdict_by({recalibrated(wide.file, run_of(healthy)).file}, slow), Verdict::fail);
}

TEST(Drifting, AVerdictNamesTheTotal) {
  const ThresholdFile first = calibration_on(run_of(healthy));
  const ThresholdFile file = recalibrated(first, run_of(slowed("fault", 1.06))).file;
  EXPECT_TRUE(mentions(judged(run_of(slowed("fault", 1.08)), {file}).notes,
                       "fault is 8% slower than on 2027-01-01"));
  EXPECT_FALSE(mentions(judged(run_of(healthy), {file}).notes, "drift"));
  const ThresholdFile steady = recalibrated(first, run_of(healthy)).file;
  EXPECT_FALSE(mentions(judged(run_of(slowed("fault", 1.08)), {steady}).notes, "drift"));
}

TEST(Drifting, OnlyAnAcceptanceThatDoesNotEndMovesTheFirstBaseline) {
  const Times slow = slowed("fault", 1.5);
  const ThresholdFile first = calibration_on(run_of(healthy));
  const auto lasting = recalibrated(accepting({first}, run_of(slow)), run_of(slow));
  EXPECT_TRUE(lasting.losses.empty());
  EXPECT_EQ(verdict_by({lasting.file}, slow), Verdict::pass);
  EXPECT_FALSE(recalibrated(lasting.file, run_of(slowed("fault", 1.12, slow))).losses.empty());
  const ThresholdFile ended = accepting({first}, run_of(slow), "2027-01-20");
  EXPECT_FALSE(recalibrated(ended, run_of(slow)).losses.empty());
}

TEST(Drifting, ARevisedScenarioStartsAnew) {
  Declaration revised = scenarios.back();
  revised.revision = 2;
  const auto run = run_of(slowed("fault", 1.5), {revised});
  const auto merged = recalibrated(calibration_on(run_of(healthy)), run);
  EXPECT_TRUE(merged.losses.empty());
  EXPECT_EQ(judged(run, {merged.file}).verdict, Verdict::pass);
}

TEST(Calibrating, ARatioThatIsNewerThanTheFileIsNamedAndTheRestApplies) {
  const Declaration shorter =
      chain("link", "transfer", {{"copy", Part::link}, {"kernel", Part::gpu}});
  const ThresholdFile file = calibration_on(run_of(healthy, {shorter, scenarios.back()}));
  EXPECT_TRUE(mentions(judged(run_of(healthy), {file}).notes, "a small loss passes: kernel/floor"));
  EXPECT_EQ(verdict_by({file}, healthy), Verdict::pass);
  EXPECT_EQ(verdict_by({file}, slowed("copy", 1.05)), Verdict::fail);
}

TEST(Accepting, MovesWhatFailedAndNothingElse) {
  const Times slow = slowed("fault", 1.5);
  const ThresholdFile file = accepting({calibration_on(run_of(healthy))}, run_of(slow));
  const JudgedRun after = judged(run_of(slow), {file});
  EXPECT_EQ(after.verdict, Verdict::pass);
  ASSERT_EQ(after.coverage.consents.size(), 1U);
  EXPECT_EQ(after.coverage.consents.front().consent()->reason, "known");
  EXPECT_EQ(verdict_by({file}, slowed("fault", 1.12, slow)), Verdict::fail);
  EXPECT_EQ(verdict_by({file}, slowed("kernel", 1.03, slow)), Verdict::fail);
}

TEST(Accepting, EndsOnItsDayEvenIfTheMachineWasCalibratedMeanwhile) {
  const umgate::Run slow = run_of(slowed("fault", 1.5));
  const ThresholdFile file = accepting({calibration_on(run_of(healthy))}, slow, "2027-03-31");
  for (const auto& either : {file, recalibrated(file, slow).file}) {
    umgate::Run later = slow;
    later.attempts.front().date = "2027-03-31T23:59:59.000Z";
    EXPECT_EQ(judged(later, {either}).verdict, Verdict::pass);
    later.attempts.front().date = "2027-04-01T00:00:00.000Z";
    EXPECT_EQ(judged(later, {either}).verdict, Verdict::fail);
  }
}

TEST(Accepting, AnEarlierLossStaysAcceptedWhenAFurtherOnesDayHasPassed) {
  const ThresholdFile limit = limit_on("fault/copy", {2, 10});
  const Times slow = slowed("fault", 1.5);
  const Times slower = slowed("fault", 2);
  const ThresholdFile first = accepting({calibration_on(run_of(healthy)), limit}, run_of(slow));
  const ThresholdFile both = accepting({first, limit}, run_of(slower), "2027-03-31", "2027-01-11");
  EXPECT_EQ(verdict_by({both, limit}, slower), Verdict::pass);
  EXPECT_EQ(judged(run_of(slower), {both, limit}).coverage.consents.size(), 2U);
  EXPECT_EQ(verdict_in_may({both, limit}, slower), Verdict::fail);
  EXPECT_EQ(verdict_in_may({both, limit}, slow), Verdict::pass);

  const ThresholdFile lasting = accepting({first, limit}, run_of(slower), "", "2027-01-11");
  EXPECT_EQ(judged(run_of(slower), {lasting, limit}).coverage.consents.size(), 1U);
}

TEST(Accepting, TheSameLossAgainSetsItsDayAnew) {
  const Times slow = slowed("fault", 1.5);
  const ThresholdFile lasting = accepting({calibration_on(run_of(healthy))}, run_of(slow));
  const ThresholdFile ending = accept(lasting, judged(run_of(slow), {lasting}), {"fault/copy"},
                                      {"only for now", "2027-03-31"}, "2027-01-11");
  EXPECT_EQ(verdict_by({ending}, slow), Verdict::pass);
  EXPECT_EQ(verdict_in_may({ending}, slow), Verdict::fail);
}

TEST(Accepting, AnAbsenceLeavesAnAcceptedLossForWhenTheRatioIsBack) {
  const Times slow = slowed("fault", 1.5);
  const ThresholdFile first = accepting({calibration_on(run_of(healthy))}, run_of(slow));
  const ThresholdFile both = accepting({first}, without_hmm(), "", "2027-01-11");
  EXPECT_EQ(judged(without_hmm(), {both}).verdict, Verdict::pass);
  EXPECT_EQ(verdict_by({both}, slow), Verdict::pass);
  EXPECT_EQ(verdict_by({both}, slowed("fault", 2)), Verdict::fail);
}

TEST(Accepting, LiftsALimitOnlyAsFarAndAsLongAsItMust) {
  const ThresholdFile limit = limit_on("fault/copy", {2, 10});
  const Times slow = slowed("fault", 2);
  const ThresholdFile file =
      accepting({empty_calibration(judged(run_of(slow)), "2027-01-10"), limit}, run_of(slow));
  EXPECT_EQ(verdict_by({file, limit}, slow), Verdict::pass);
  EXPECT_EQ(verdict_by({file, limit}, slowed("fault", 3)), Verdict::fail);
  EXPECT_EQ(verdict_by({file, limit}, slowed("fault", 0.2)), Verdict::fail);
  EXPECT_EQ(verdict_by({recalibrated(file, run_of(slow), {limit}).file, limit}, slow),
            Verdict::pass);
  const umgate::Run mended = run_of(slowed("fault", 0.5));
  EXPECT_TRUE(judged(mended, {recalibrated(file, mended, {limit}).file}).coverage.consents.empty());
}

TEST(Accepting, ALostCapabilityIsJudgedAgainOnceItIsBack) {
  const ThresholdFile file = accepting({calibration_on(run_of(healthy))}, without_hmm());
  EXPECT_EQ(judged(without_hmm(), {file}).verdict, Verdict::pass);
  EXPECT_EQ(verdict_by({file}, slowed("fault", 1.5)), Verdict::fail);
  EXPECT_EQ(judged(without_hmm(), {recalibrated(file, run_of(healthy)).file}).verdict,
            Verdict::fail);
}

TEST(Accepting, RefusesAnUnknownNameAndADisturbedMeasurement) {
  const ThresholdFile file = calibration_on(run_of(healthy));
  umgate::Run run = run_of(slowed("fault", 1.5));
  EXPECT_THROW(accept(file, judged(run, {file}), {"fault/cop"}, {"why"}, ""), InputError);
  for (auto& process : run.attempts.back().processes) process.disturbances = {"a neighbour"};
  EXPECT_THROW(accept(file, judged(run, {file}), {"fault/copy"}, {"why"}, ""), InputError);
}

}  // namespace
}  // namespace umgate::made
