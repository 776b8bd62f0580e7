#include "report/ci/junit.hpp"

#include <fmt/format.h>

#include <map>

#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/text/escape.hpp"

namespace umgate {
namespace {

TestCase case_of(const JudgedScenario& scenario) {
  TestCase test{title_of(scenario), scenario.verdict, scenario.reason};
  for (const auto& ratio : scenario.ratios) {
    test.output.push_back(fmt::format("{}: {}", name_of(ratio.verdict), explain(ratio)));
    if (!needs_attention(ratio.verdict)) continue;
    if (!test.message.empty()) test.message += ' ';
    if (ratio.loss) test.message += loss_text(ratio, "", false) + ". ";
    test.message += explain(ratio);
  }
  if (test.message.empty()) test.message = "no ratio has both times and a bound";
  return test;
}

std::vector<TestCase> cases_of(const JudgedRun& run) {
  std::vector<TestCase> cases;
  cases.reserve(run.scenarios.size());
  for (const auto& scenario : run.scenarios) cases.push_back(case_of(scenario));
  for (const auto& name : run.missing) cases.push_back({name, Verdict::skipped, "it did not run"});
  // What spans scenarios goes under the name of the CTest test that judges it.
  TestCase summary{"summary", Verdict::not_measured, cases.empty() ? "nothing ran" : ""};
  for (const Problem& problem : run.problems) {
    summary.message = summary.verdict == Verdict::not_measured
                          ? problem.text
                          : summary.message + "; " + problem.text;
    summary.verdict = combined(summary.verdict, problem.verdict);
  }
  if (!summary.message.empty()) cases.push_back(std::move(summary));
  return cases;
}

// Empty for a pass.
std::string_view outcome_of(Verdict verdict, bool strict) {
  if (is_green(verdict)) return "";
  if (verdict == Verdict::error) return "error";
  const bool red = verdict == Verdict::fail || (strict && verdict == Verdict::inconclusive);
  return red ? "failure" : "skipped";
}

std::string output_xml(const std::vector<std::string>& lines) {
  std::string text;
  for (const auto& entry : lines) text += xml(entry) + '\n';
  return text.empty() ? "" : "<system-out>" + text + "</system-out>";
}

using Counts = std::map<std::string_view, std::size_t>;

std::string counts_xml(Counts counts) {
  return fmt::format(R"(tests="{}" failures="{}" errors="{}")",
                     counts[""] + counts["failure"] + counts["error"] + counts["skipped"],
                     counts["failure"], counts["error"]);
}

}  // namespace

std::string junit_xml(const std::vector<TestSuite>& suites, bool strict) {
  Counts totals;
  std::string text;
  for (const TestSuite& suite : suites) {
    Counts counts;
    std::string body;
    for (const TestCase& test : suite.cases) {
      const std::string_view outcome = outcome_of(test.verdict, strict);
      ++counts[outcome];
      ++totals[outcome];
      body += fmt::format(R"(<testcase classname="{}" name="umgate.{}">)", xml(suite.name),
                          xml(test.name));
      if (!outcome.empty()) {
        body += fmt::format(R"(<{0} message="{1}: {2}">{2}</{0}>)", outcome, name_of(test.verdict),
                            xml(test.message));
      }
      body += output_xml(test.output) + "</testcase>\n";
    }
    // The schema junit-10.xsd allows `skipped` on a suite, and not on the list of suites.
    text += fmt::format("<testsuite name=\"{}\" {} skipped=\"{}\">\n{}{}</testsuite>\n",
                        xml(suite.name), counts_xml(counts), counts["skipped"], body,
                        output_xml(suite.output));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"umgate\" "
      "{}>\n{}</testsuites>\n",
      counts_xml(totals), text);
}

std::string report_junit(const Report& report, const View& /*view*/) {
  const View whole{true};
  std::vector<TestSuite> suites;
  suites.reserve(report.silent.size() + report.runs.size());
  for (const auto& name : report.silent) {
    suites.push_back({name, {{"summary", Verdict::error, silence_of(name).text}}});
  }
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    std::vector<std::string> output = {machine_text(run.facts), scope_text(run)};
    for (auto& line : terms_of(run.coverage, whole)) output.push_back(std::move(line));
    if (run.simulated) output.emplace_back(simulated_mark);
    for (const auto& cause : run.causes) output.push_back(cause_text(cause));
    // Viewers follow a test from build to build by this name, so a single run's is constant.
    const std::string name = report.kind == Report::Kind::run ? "umgate" : report.labels[index];
    suites.push_back({name + (run.simulated ? " (simulated)" : ""), cases_of(run), output});
  }
  return junit_xml(suites, report.strict);
}

}  // namespace umgate
