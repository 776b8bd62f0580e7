// What must hold of any verdict on umgate's own runs, over seeded evidence.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "judge/comparison.hpp"
#include "made_runs.hpp"

namespace umgate::judge_properties {

constexpr unsigned seeds = 150;

const ThresholdFile& calibration() {
  static const ThresholdFile file = made::calibration_on(made::run_of(made::healthy));
  return file;
}

Verdict checked(const umgate::Run& run) { return made::judged(run, {calibration()}).verdict; }

Verdict compared(const std::vector<umgate::Run>& after) {
  static const std::vector before(usual_runs, made::judged(made::run_of(made::healthy)));
  std::vector<JudgedRun> judged;
  judged.reserve(after.size());
  for (const auto& run : after) judged.push_back(made::judged(run));
  return compare(before, judged, {}, true).verdict;
}

class Evidence {
 public:
  explicit Evidence(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t end) { return random_() % end; }
  double factor() { return std::array{1.02, 1.04, 1.08, 1.2, 1.5, 3.0}.at(below(6)); }

  // Up to eight processes of a scenario, in some of which an arm is slow or the host is busy.
  umgate::Run run(const Declaration& scenario) {
    std::vector<made::Times> processes(1 + below(8), made::healthy);
    for (auto& times : processes) {
      if (below(3) == 0) times.at(scenario.arms.at(below(2)).name) *= factor();
    }
    umgate::Run run{"made", {}, {made::attempt_at(scenario, processes)}};
    for (Process& process : run.attempts[0].processes) {
      if (below(12) == 0) process.disturbances = {"a neighbour"};
    }
    return run;
  }

  // Slows some or all samples of one arm, in some of the processes.
  void slow(Attempt& attempt, const std::string& arm) {
    const double by = factor();
    const std::size_t rounds = 1 + below(2 * least_samples);
    const std::size_t processes = below(256);
    for (Sample& sample : attempt.samples) {
      if (sample.name.ends_with(':' + arm) && sample.round < rounds &&
          (processes >> sample.process) % 2 == 1) {
        sample.seconds *= by;
      }
    }
  }

 private:
  std::mt19937 random_;
};

// The copy and the kernel end at a constant, so no allowance for slowing together covers them.
TEST(JudgeProperties, SlowingSamplesNeverImprovesAVerdict) {
  std::size_t worsened = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Evidence evidence(seed);
    const std::size_t scenario = seed % 2;
    umgate::Run run = evidence.run(made::scenarios[scenario]);
    const Verdict before = checked(run);
    evidence.slow(run.attempts[0], scenario == 0 ? "copy" : "fault");
    EXPECT_FALSE(outweighs(before, checked(run))) << seed;
    worsened += outweighs(checked(run), before) ? 1U : 0U;
  }
  EXPECT_GT(worsened, seeds / 10);
}

TEST(JudgeProperties, ASlowerOtherArmNeverClearsAMissThatWasSeen) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Evidence evidence(seed);
    const made::Times lost = made::slowed("fault", 1.11 + 0.1 * evidence.factor());
    std::vector<made::Times> processes = {lost};
    while (evidence.below(8) > 0) {
      processes.push_back(made::slowed("copy", std::min(evidence.factor(), 1.24), lost));
    }
    const umgate::Run run{"made", {}, {made::attempt_at(made::scenarios[1], processes)}};
    EXPECT_TRUE(needs_attention(checked(run))) << seed;
  }
}

TEST(JudgeProperties, OrderAndUnrelatedScenariosChangeNoVerdict) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Evidence evidence(seed);
    umgate::Run run = evidence.run(made::scenarios[1]);
    const Verdict alone = checked(run);
    std::ranges::shuffle(run.attempts[0].samples, std::mt19937(seed));
    std::ranges::stable_sort(run.attempts[0].samples, {}, &Sample::round);
    EXPECT_EQ(checked(run), alone) << seed;
    run.attempts.insert(run.attempts.begin(),
                        made::attempt_at(made::scenarios[0], {made::healthy}));
    EXPECT_EQ(checked(run), alone) << seed;
  }
}

TEST(JudgeProperties, SlowOrMissingInTheNewestRunOrSlowInMostIsNoPass) {
  const umgate::Run good = made::run_of(made::healthy);
  const umgate::Run partial = made::run_of(made::healthy, {made::scenarios[0]});
  for (unsigned seed = 0; seed < seeds / 5; ++seed) {
    Evidence evidence(seed);
    const char* arm = std::array{"fault", "copy", "kernel"}.at(evidence.below(3));
    const umgate::Run slow = made::run_of(made::slowed(arm, 1.1 * evidence.factor()));
    std::vector after(1 + evidence.below(6), good);
    ASSERT_EQ(compared(after), Verdict::pass);
    for (const umgate::Run& newest : {slow, partial}) {
      after.push_back(newest);
      EXPECT_TRUE(needs_attention(compared(after))) << seed;
      after.pop_back();
    }
    after.insert(after.begin(), after.size() + 1, slow);
    EXPECT_TRUE(needs_attention(compared(after))) << seed;
  }
}

TEST(JudgeProperties, CheckAndCompareAgree) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Evidence evidence(seed);
    umgate::Run run = evidence.run(made::scenarios[0]);
    run.attempts.push_back(evidence.run(made::scenarios[1]).attempts[0]);
    evidence.slow(run.attempts[0], "copy");
    EXPECT_EQ(compared({run}), checked(run)) << seed;
  }
}

TEST(JudgeProperties, ALossPastWhatAPassCouldMissDoesNotPass) {
  for (unsigned seed = 0; seed < seeds / 5; ++seed) {
    Evidence evidence(seed);
    // The machine has become faster since it was calibrated, or its kernel is slower.
    const made::Times now = seed % 2 == 0 ? made::slowed("fault", 1 / evidence.factor())
                                          : made::slowed("copy", std::min(evidence.factor(), 1.09));
    const auto cold = [](const made::Times& times) {
      return made::judged(made::run_of(times, {made::scenarios[1]}), {calibration()});
    };
    const double blunt = cold(now).coverage.could_miss.value();
    EXPECT_EQ(cold(made::slowed("fault", 0.995 + blunt, now)).verdict, Verdict::pass) << seed;
    EXPECT_EQ(cold(made::slowed("fault", 1.005 + blunt, now)).verdict, Verdict::fail) << seed;
  }
}

}  // namespace umgate::judge_properties
