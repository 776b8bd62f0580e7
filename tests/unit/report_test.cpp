// What the reports say of judged runs, in every format.

#include "report/report.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "judge/calibration_update.hpp"
#include "made_runs.hpp"
#include "report/anonymize.hpp"
#include "report/formats.hpp"
#include "report/sections.hpp"

namespace umgate::report_test {

using made::healthy;
using made::slowed;
using Runs = std::vector<JudgedRun>;

Facts node(int number, const std::string& driver = "580") {
  Facts facts = made::machine;
  facts[fact::host] = "secret" + std::to_string(number) + ".example.org";
  facts[fact::gpu_uuid] = "GPU-feedbee" + std::to_string(number) + "-0123-4567";
  facts[fact::driver] = driver;
  return facts;
}

// Every sample moves 12 MB, so a healthy copy runs at 12 GB/s.
Run run_on(const Facts& facts, const made::Times& times, const Catalog& which = made::scenarios) {
  Run run = made::run_of(times, which, facts);
  run.path = "results/" + facts.at(fact::host);
  for (Attempt& attempt : run.attempts) {
    for (Sample& sample : attempt.samples) sample.bytes = 12e6;
  }
  return run;
}

ThresholdFile calibration_of(int number) {
  ThresholdFile file = made::calibration_on(run_on(node(number), healthy));
  file.path = "bounds/secret" + std::to_string(number) + ".toml";
  for (Bound& bound : file.bounds) bound.file = file.path;
  return file;
}

JudgedRun uncalibrated(int number, const std::string& driver, const made::Times& times = healthy) {
  return made::judged(run_on(node(number, driver), times), {made::limit_on("fault/copy", {1, 99})});
}

JudgedRun calibrated(int number, const std::string& driver, const made::Times& times = healthy) {
  return made::judged(run_on(node(number, driver), times), {calibration_of(number)});
}

// One a day, in this order.
Runs dated(Runs runs) {
  for (std::size_t day = 0; day < runs.size(); ++day) {
    runs[day].date = "2027-02-0" + std::to_string(day + 1) + "T00:00:00.000Z";
  }
  return runs;
}

template <typename Formats>
auto printer(const Formats& formats, const std::string& name) {
  return std::map(formats.begin(), formats.end()).at(name);
}

std::string printed(const Report& report, const std::string& format, const View& view = {}) {
  return printer(report_formats(), format)(report, view);
}

std::string printed(const Comparison& comparison, const std::string& format,
                    const View& view = {}) {
  return printer(comparison_formats(), format)(comparison, view);
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

testing::AssertionResult says(const std::string& text, const std::vector<std::string>& parts) {
  for (const auto& part : parts) {
    if (text.find(part) != std::string::npos) continue;
    return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
  }
  return testing::AssertionSuccess() << text;
}

testing::AssertionResult fits_the_screen(const std::string& text) {
  const auto lines = lines_of(text);
  if (lines.size() <= 40 && std::ranges::all_of(lines, [](auto& one) { return one.size() <= 120; }))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "over 40 lines or 120 columns:\n" << text;
}

TEST(ShortReport, SaysWhatIsSlowerWhyWhatChangedAndWhatToDo) {
  const JudgedRun slow = calibrated(1, "590", slowed("copy", 1.4));
  const Comparison comparison = compare({calibrated(1, "580")}, {slow}, {}, false);
  for (const char* format : {"text", "markdown"}) {
    for (const auto& text : {printed(make_report({slow}), format), printed(comparison, format)}) {
      EXPECT_TRUE(fits_the_screen(text));
      EXPECT_TRUE(
          says(text, {"copy is 40% slower than", "1.40 ms (8.57 GB/s), was 1.00 ms (12.0 GB/s)",
                      "Likely cause: The link", "driver.release from 580 to 590", "umgate run link",
                      "umgate explain copy/kernel"}));
    }
  }
  const auto lines = lines_of(printed(make_report({slow}), "text"));
  EXPECT_TRUE(lines.front().starts_with("fail: copy is 40% slower"));
  EXPECT_TRUE(lines.back().starts_with("verdict: fail"));
}

TEST(ShortReport, LeadsWithTheArmThatMovedTheMostRatios) {
  const Catalog scenarios = {
      made::chain("far", "transfer", {{"remote", Part::remote}, {"kernel", Part::gpu}}),
      made::scenarios[1], made::scenarios[0]};
  made::Times times = healthy;
  times["remote"] = 2e-3;
  const auto judged = [&](const made::Times& taken) {
    return made::judged(run_on(node(1), taken, scenarios));
  };
  const Comparison comparison = compare(
      {judged(times)}, {judged(slowed("remote", 1.41, slowed("copy", 1.4, times)))}, {}, false);
  const std::string text = printed(comparison, "text");
  EXPECT_TRUE(text.starts_with("fail: copy is 40% slower")) << text;
  EXPECT_TRUE(says(text, {"remote is 41% slower", "umgate run link"}));
}

TEST(ShortReport, FitsWhenEverythingFailsAndVerboseLeavesNothingOut) {
  Catalog scenarios;
  made::Times before = healthy;
  made::Times after = healthy;
  Facts upgraded = node(1, "590");
  Facts original = node(1);
  std::vector<std::string> arms;
  for (int number = 100; number < 160; ++number) {
    const std::string& arm =
        arms.emplace_back("arm-with-a-name-of-some-length-" + std::to_string(number));
    scenarios.push_back(
        made::chain("s" + arm, "transfer", {{arm, Part::link}, {"kernel", Part::gpu}}));
    before[arm] = 1e-3;
    after[arm] = number * 1e-4;
    original["uvm." + arm] = "0";
    upgraded["uvm." + arm] = std::string(300, 'x');
  }
  const umgate::Run first = run_on(original, before, scenarios);
  const JudgedRun slow =
      made::judged(run_on(upgraded, after, scenarios), {made::calibration_on(first)});
  const Report report = make_report({slow});
  const Comparison comparison = compare({made::judged(first)}, {slow}, {}, false);
  for (const auto& text : {printed(report, "text"), printed(comparison, "text")}) {
    EXPECT_TRUE(fits_the_screen(text));
    EXPECT_TRUE(says(text, {arms.back() + " is 15.9 times slower", "more (--verbose)",
                            "driver.release from 580 to 590", "To measure it again"}));
  }
  EXPECT_TRUE(fits_the_screen(printed(report, "markdown")));
  EXPECT_TRUE(says(printed(report, "text", {true}), arms));
  EXPECT_TRUE(says(printed(comparison, "text", {true}), arms));
}

TEST(ShortReport, SaysWhyARatioFailsInsideItsBounds) {
  const Report report = make_report({calibrated(1, "580", slowed("fault", 3, slowed("copy", 3)))});
  EXPECT_TRUE(says(printed(report, "text", {true}), {"calibrated, both arms slower"}));
  EXPECT_TRUE(says(printed(report, "svg"), {"both arms slower"}));
}

TEST(EveryFormat, ListsAcceptancesAndWideMarginsWhateverTheVerdict) {
  Runs varied;
  for (const double factor : {0.85, 0.9, 0.95, 1.0, 1.05, 1.1, 1.15}) {
    varied.push_back(uncalibrated(1, "580", slowed("copy", factor)));
  }
  const made::Times slow = slowed("fault", 2);
  ThresholdFile file = calibrate(varied, {}, "2027-01-01");
  file = accept(file, made::judged(run_on(node(1), slow), {file}), {"fault/copy"}, {"ticket 4711"},
                "2027-01-10");
  for (const auto& [times, verdict] :
       {std::pair(slow, Verdict::pass), {slowed("fault", 9), Verdict::fail}}) {
    const Report report = make_report({made::judged(run_on(node(1), times), {file})});
    ASSERT_EQ(report.verdict, verdict);
    for (const auto& [format, print] : report_formats()) {
      const char* wide = "wide margins passes: copy/kernel";
      if (format == "json") wide = R"("wide_margins":["copy/kernel)";
      if (format == "prometheus") wide = "ratio=\"copy/kernel\"} 1\n";
      EXPECT_TRUE(says(print(report, {}), {"ticket 4711", wide})) << format;
    }
    const Comparison comparison = compare(varied, report.runs, {}, false);
    for (const auto& [format, print] : comparison_formats()) {
      EXPECT_TRUE(says(print(comparison, {}), {"ticket 4711", "wide"})) << format;
    }
    const Report fleet = make_report(report.runs, {true});
    EXPECT_TRUE(says(printed(fleet, "markdown"), {"ticket 4711", "wide margins passes"}));
  }
}

TEST(EveryFormat, CanLeaveOutWhoseMachinesTheyAre) {
  JudgedRun slow = calibrated(1, "590", slowed("copy", 1.4));
  slow.notes.emplace_back("secret1 has GPU-feedbee1 and GPU-feedbee9-0123-4567");
  const Runs history = dated({calibrated(1, "580"), slow});
  const std::vector<std::string> expected = {"secret7"};
  const auto is_anonymous = [](const std::string& text) {
    return !says(text, {"secret"}) && !says(text, {"example.org"}) && !says(text, {"feedbee"});
  };
  for (Report report :
       {make_report({slow}), make_report(history),
        make_report({slow, calibrated(2, "580"), calibrated(3, "580")}, {true, expected})}) {
    ASSERT_FALSE(is_anonymous(printed(report, "json")));
    anonymize(report, expected);
    for (const auto& [format, print] : report_formats()) {
      if (format == "svg" && report.kind == Report::Kind::fleet) continue;
      const std::string text = print(report, {true});
      EXPECT_TRUE(is_anonymous(text) && says(text, {"copy/kernel"})) << format << ":\n" << text;
    }
  }
  const Runs before = {calibrated(1, "580"), calibrated(2, "580")};
  const Runs after = {slow, calibrated(2, "590")};
  Comparison comparison = compare(before, after, {}, false);
  ASSERT_FALSE(is_anonymous(printed(comparison, "text")));
  anonymize(comparison, before, after);
  for (const auto& [format, print] : comparison_formats()) {
    EXPECT_TRUE(is_anonymous(print(comparison, {true}))) << format << ":\n"
                                                         << print(comparison, {true});
  }
}

std::string conclusion(const Runs& runs) {
  const Report report = make_report(runs);
  return report.rollouts.size() == 1 ? rollout_text(report, report.rollouts[0]) : "no rollout";
}

TEST(Rollout, ConcludesForEachDriver) {
  const made::Times slow = slowed("fault", 1.25);
  Runs runs = {calibrated(1, "580"), calibrated(2, "580")};
  EXPECT_EQ(conclusion(runs), "no rollout");
  for (const int number : {3, 4, 5}) runs.push_back(calibrated(number, "590", slow));
  const std::string text = "all 3 nodes on 590 fault 25% slower; the 2 on 580 are unchanged.";
  EXPECT_EQ(conclusion(runs), "Made GPU: " + text);

  const Report report = make_report(runs);
  for (const char* format : {"text", "markdown", "html", "json", "bug"}) {
    EXPECT_TRUE(says(printed(report, format), {text})) << format;
  }
  EXPECT_TRUE(
      says(printed(report, "text"), {"secret3.example.org: To measure it again: umgate run cold"}));
  // The two healthy nodes are the few here.
  EXPECT_TRUE(report.differences.empty());

  runs.push_back(calibrated(6, "590"));
  EXPECT_EQ(conclusion(runs),
            "Made GPU: 3 of the 4 nodes on 590 fault 25% slower; 1 of the 4 on 590 is unchanged; "
            "the 2 on 580 are unchanged.");
}

TEST(Rollout, HoldsUncalibratedNodesAgainstTheOldestDriver) {
  const Runs runs = {uncalibrated(1, "580.95"), uncalibrated(2, "580.95"),
                     uncalibrated(3, "580.105", slowed("copy", 1.5))};
  EXPECT_EQ(conclusion(runs),
            "Made GPU: the 1 node on 580.105 transfers pinned memory 50% slower than those on "
            "580.95; the 2 on 580.95 passed without a calibration.");
  EXPECT_EQ(make_report(runs).verdict, Verdict::pass);
}

TEST(Rollout, KeepsModelsApartAndCallsNoBrokenNodeUnchanged) {
  JudgedRun other = calibrated(3, "590");
  other.facts[fact::gpu_name] = "Other GPU";
  other.verdict = Verdict::error;
  const Report report = make_report({calibrated(1, "580"), calibrated(2, "590"), other});
  EXPECT_TRUE(says(printed(report, "text"),
                   {"Made GPU: the 1 node on 590 is unchanged; the 1 on 580 is unchanged.",
                    "Other GPU: the 1 node on 590 did not pass."}));
}

TEST(History, ComparesUnderTheTolerance) {
  const Runs runs = dated({uncalibrated(1, "580"), uncalibrated(1, "590", slowed("copy", 1.15))});
  EXPECT_EQ(make_report(runs).change.value().verdict, Verdict::fail);
  EXPECT_EQ(make_report(runs, {.tolerance = {0.2}}).change.value().verdict, Verdict::pass);
}

TEST(History, ComparesAcrossTheBrokenRunsOfAnUpgrade) {
  JudgedRun broken = uncalibrated(1, unknown);
  broken.verdict = Verdict::error;
  const Report report = make_report(
      dated({uncalibrated(1, "580"), broken, uncalibrated(1, "590", slowed("copy", 1.4))}));
  EXPECT_TRUE(says(printed(report, "text"), {"copy is 40% slower than before", "from 580 to 590"}));
}

TEST(BugPage, HasWhatMovedTheVersionsAndHowToReproduceIt) {
  Facts facts = node(1, "590");
  facts[fact::vbios] = "90.04";
  const JudgedRun slow = made::judged(run_on(facts, slowed("fault", 2)), {calibration_of(1)});
  const Runs history = dated({calibrated(1, "580"), slow});
  for (const auto& text :
       {printed(make_report({slow}), "bug"), printed(make_report(history), "bug"),
        printed(compare({history[0]}, {slow}, {}, false), "bug")}) {
    EXPECT_TRUE(
        says(text, {"fault is 100% slower", "| driver.release | 580 | 590 |", "| 90.04 |",
                    "`umgate run cold`", "`nsys profile", "--cuda-um-gpu-page-faults=true"}));
    EXPECT_FALSE(says(text, {"umgate accept"}));
  }
}

TEST(Prometheus, GivesTheNewestRunAndNeverCallsNothingAPass) {
  const auto status = [](const Report& report) {
    std::string found;
    for (const auto& line : lines_of(printed(report, "prometheus"))) {
      if (line.starts_with("umgate_status{")) found += line.substr(line.rfind(' '));
    }
    return found;
  };
  const JudgedRun good = calibrated(1, "580");
  const JudgedRun slow = calibrated(1, "580", slowed("copy", 1.4));
  EXPECT_EQ(status(make_report(dated({good, slow}))), " 1");
  EXPECT_EQ(status(make_report(dated({slow, good}))), " 0");
  EXPECT_EQ(status(make_report({made::judged(run_on(node(1), healthy))})), " 2");
  EXPECT_EQ(status(make_report({good}, {true, {"absent"}})), " 3 0");
}

}  // namespace umgate::report_test
