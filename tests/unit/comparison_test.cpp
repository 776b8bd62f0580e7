// `compare` on umgate's own runs.

#include "judge/comparison.hpp"

#include "made_runs.hpp"
#include "scratch_folder.hpp"

namespace umgate::comparison_test {

using made::healthy;
using made::slowed;
using Side = std::vector<JudgedRun>;

Facts with(const char* key, const std::string& value, Facts facts = made::machine) {
  facts[key] = value;
  return facts;
}

JudgedRun run_with(const made::Times& times, const Facts& facts = made::machine) {
  return made::judged(made::run_of(times, made::scenarios, facts));
}

// One run a day, in this order.
Side days_of(const std::vector<made::Times>& days) {
  Side side;
  for (const auto& times : days) {
    side.push_back(run_with(times));
    side.back().date = "2027-02-0" + std::to_string(side.size());
  }
  return side;
}

Comparison compared(const Side& before, const Side& after, bool strict = false) {
  check_sides(before, after);
  return compare(before, after, {}, strict);
}

JudgedRun without_cold(Status status, const Policy& policy = {}) {
  umgate::Run run = made::run_of(healthy);
  run.attempts.at(1).status = status;
  run.attempts.at(1).reason = "as the test says";
  return made::judged(run, {}, policy);
}

const Side& baseline() {
  static const Side side = days_of({healthy, healthy, healthy});
  return side;
}

TEST(Comparison, ASmallLossFailsAsItDoesByACalibration) {
  const Side slower = days_of({slowed("copy", 1.07)});
  const auto calibration = calibrate(days_of({healthy}), {}, "");
  EXPECT_EQ(made::judged(made::run_of(slowed("copy", 1.07)), {calibration}).verdict, Verdict::fail);
  EXPECT_EQ(compared(days_of({healthy}), slower).verdict, Verdict::fail);
  EXPECT_EQ(compared(baseline(), slower).verdict, Verdict::fail);
  EXPECT_EQ(compare(baseline(), slower, {0.08}, false).verdict, Verdict::pass);
}

TEST(Comparison, AGraveLossInAFewRunsIsNoPass) {
  const auto with_two = [](const made::Times& first, const made::Times& second) {
    return compared(baseline(), days_of({healthy, first, second, healthy, healthy})).verdict;
  };
  const made::Times grave = slowed("copy", 1.9);
  EXPECT_EQ(with_two(grave, grave), Verdict::inconclusive);
  EXPECT_EQ(with_two(grave, healthy), Verdict::pass);
  EXPECT_EQ(with_two(slowed("copy", 1.2), slowed("copy", 1.2)), Verdict::pass);
}

TEST(Comparison, OneGoodRunDoesNotClearSixSlowOnes) {
  std::vector days(6, slowed("copy", 1.5));
  days.push_back(healthy);
  EXPECT_EQ(compared(baseline(), days_of(days)).verdict, Verdict::fail);
}

TEST(Comparison, PassesWhatDidNotChangeOrGotFaster) {
  EXPECT_EQ(compared(baseline(), baseline()).verdict, Verdict::pass);
  EXPECT_EQ(compared(baseline(), {run_with(slowed("copy", 0.5))}).verdict, Verdict::pass);
}

TEST(Comparison, KeepsARequirement) {
  EXPECT_EQ(compared(baseline(), {without_cold(Status::left_out)}).verdict, Verdict::pass);
  const Side after = {without_cold(Status::left_out, {.require = {"managed"}})};
  EXPECT_EQ(compared(baseline(), after).verdict, Verdict::error);
}

TEST(Comparison, AScenarioThatTheMachineNowSkipsIsLost) {
  EXPECT_EQ(compared(baseline(), {without_cold(Status::skipped)}).verdict, Verdict::fail);
}

TEST(Comparison, SeesACapabilityThatOnlyTheLaterRunsLost) {
  Side after = baseline();
  after[1].facts[fact::pageable] = after[2].facts[fact::pageable] = "0";
  const Comparison comparison = compared(baseline(), after);
  EXPECT_EQ(comparison.verdict, Verdict::fail);
  EXPECT_TRUE(made::mentions({comparison.problems.at(0).text}, "HMM is off"));
}

TEST(Comparison, GoodRunsDoNotOutvoteLaterSlowOnes) {
  for (const char* arm : {"fault", "copy", "kernel"}) {
    Side after = days_of({healthy, healthy, healthy, slowed(arm, 3), slowed(arm, 3)});
    EXPECT_TRUE(needs_attention(compared(baseline(), after).verdict)) << arm;
    std::ranges::reverse(after);
    EXPECT_TRUE(needs_attention(compared(baseline(), after).verdict)) << "the dates give the order";
  }
}

TEST(Comparison, ALossThatAllArmsShareIsRed) {
  made::Times all_slow = healthy;
  for (auto& [arm, seconds] : all_slow) seconds *= 3;
  const auto only_cold = [](const made::Times& times) {
    return Side{made::judged(made::run_of(times, {made::scenarios[1]}))};
  };
  EXPECT_EQ(compared(only_cold(healthy), only_cold(all_slow)).verdict, Verdict::fail);
}

TEST(Comparison, PairsEachGpuWithItself) {
  Side before;
  Side after;
  for (int node = 1; node <= 4; ++node) {
    // The nodes differ from each other in speed and driver, which is no change.
    const Facts facts = with(fact::driver, std::to_string(580 + node),
                             with(fact::gpu_uuid, "GPU-" + std::to_string(node)));
    before.push_back(run_with(slowed("copy", 5 - node), facts));
    after.push_back(run_with(slowed("copy", (5 - node) * (node == 3 ? 1.25 : 1)), facts));
  }
  const Comparison comparison = compared(before, after);
  EXPECT_EQ(comparison.verdict, Verdict::fail);
  for (const ComparedRatio& pair : comparison.ratios) {
    EXPECT_EQ(pair.after.verdict == Verdict::fail,
              pair.machine == " (GPU-3)" && pair.after.id != "kernel/floor")
        << pair.machine << pair.after.id;
  }
  after.resize(2);
  EXPECT_TRUE(
      made::mentions(compared(before, after).notes, "(GPU-3) has runs before and none after"));
  EXPECT_EQ(compared(before, after, true).verdict, Verdict::fail);
}

TEST(Comparison, ASlowRunBeforeDoesNotWidenTheMargin) {
  const Side before = days_of({healthy, healthy, slowed("kernel", 1.3)});
  const Comparison comparison = compared(before, {run_with(slowed("kernel", 1.3))});
  EXPECT_EQ(comparison.verdict, Verdict::fail);
  EXPECT_NEAR(comparison.ratios.at(1).after.margin.value(), 0.02, 1e-6);
}

TEST(Comparison, AnUnsteadyBaselinePassesNoLargeLoss) {
  const Side before = days_of({slowed("kernel", 0.9), healthy, slowed("kernel", 1.09)});
  EXPECT_EQ(compared(before, {run_with(slowed("kernel", 2))}).verdict, Verdict::inconclusive);
}

TEST(Comparison, ABrokenRunBeforeMattersOnlyIfThereIsNoOther) {
  const JudgedRun broken = without_cold(Status::error);
  EXPECT_EQ(compared({broken}, baseline()).verdict, Verdict::error);
  EXPECT_EQ(compared({broken, baseline()[0]}, baseline()).verdict, Verdict::pass);
  EXPECT_EQ(compared(baseline(), {broken, baseline()[0]}).verdict, Verdict::error);
}

TEST(Comparison, NamesWhatHasNoBaseline) {
  EXPECT_TRUE(made::mentions(compared({without_cold(Status::left_out)}, baseline()).notes,
                             "no baseline, so not compared: fault/copy"));
}

TEST(Comparison, RefusesSidesThatCannotBeCompared) {
  const Side mixed = {baseline()[0], run_with(healthy, with(fact::driver, "590"))};
  EXPECT_TRUE(refuses([&] { compared(mixed, baseline()); }, "differ in driver.release"));
  EXPECT_TRUE(refuses([&] { compared(baseline(), mixed); }, "differ in driver.release"));
  Side simulated = {baseline()[0]};
  simulated[0].simulated = true;
  EXPECT_TRUE(refuses([&] { compared(simulated, baseline()); }, "only one is simulated"));
}

}  // namespace umgate::comparison_test
