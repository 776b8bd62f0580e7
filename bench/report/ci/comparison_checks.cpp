#include "report/ci/comparison_checks.hpp"

#include "report/ci/junit.hpp"
#include "report/ci/workflow_command.hpp"
#include "report/entry_text.hpp"
#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "support/formatting.hpp"

namespace umgate {

std::string comparison_junit(const Comparison& comparison, const View& /*view*/) {
  TestSuite suite{comparison.simulated ? "umgate compare (simulated)" : "umgate compare",
                  {},
                  {scope_text(comparison)}};
  const auto add = [&](const std::string& name, Verdict verdict, const std::string& text) {
    suite.cases.push_back({name, verdict, text, {text}});
  };
  for (const ComparedRatio& pair : comparison.ratios)
    add(title_of(pair), pair.after.verdict, explain(pair.after));
  for (const ComparedEntry& entry : comparison.entries)
    add(entry.name, entry.verdict, entry_text(entry));
  if (!comparison.problems.empty()) {
    TestCase summary{"summary", Verdict::not_measured, ""};
    for (const Problem& problem : comparison.problems) {
      summary.verdict = combined(summary.verdict, problem.verdict);
      summary.message += (summary.message.empty() ? "" : "; ") + problem.text;
    }
    suite.cases.push_back(std::move(summary));
  }
  for (auto& line : terms_of(comparison.coverage, {true})) suite.output.push_back(std::move(line));
  for (const Cause& cause : comparison.causes) suite.output.push_back(cause_text(cause));
  for (const std::string& note : comparison.notes) suite.output.push_back("note: " + note);
  // `compare` is no CTest test, and exits with 4 where it is inconclusive. A viewer must not show
  // that as green.
  return junit_xml({suite}, true);
}

std::string comparison_annotations(const Comparison& comparison, const View& view) {
  std::string text;
  for (const Problem& problem : plain_problems(comparison, view)) {
    if (!needs_attention(problem.verdict)) continue;
    text += workflow_command(is_red(problem.verdict) ? "error" : "warning",
                             name_of(problem.verdict), problem.text, comparison.simulated);
  }
  auto terms = terms_of(comparison.coverage, view);
  terms.insert(terms.begin(), scope_text(comparison));
  terms.insert(terms.end(), comparison.notes.begin(), comparison.notes.end());
  return text + workflow_command("notice", name_of(comparison.verdict), join(terms, "; "),
                                 comparison.simulated);
}

}  // namespace umgate
