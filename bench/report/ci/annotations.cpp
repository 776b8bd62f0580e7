#include "report/ci/annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/ci/workflow_command.hpp"
#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string cause_of(const JudgedRun& run, const Problem& problem) {
  for (const Cause& cause : run.causes) {
    if (std::ranges::count(cause.ratios, problem.ratio) > 0) {
      return ". Likely cause: " + cause.headline + '.';
    }
  }
  return "";
}

std::string run_annotations(const JudgedRun& run, const std::string& where, const View& view) {
  const auto title = [&](Verdict verdict) {
    return fmt::format("{} on {}", name_of(verdict), stated(run.facts, fact::gpu_name));
  };
  std::string text;
  for (const Problem& problem : plain_problems(run, view)) {
    if (problem.verdict == Verdict::improved) continue;
    text += workflow_command(is_red(problem.verdict) ? "error" : "warning", title(problem.verdict),
                             where + problem.text + cause_of(run, problem), run.simulated);
  }
  // A green tick is all that most people see, so one that means less than it seems says so.
  auto terms = terms_of(run.coverage, view);
  if (is_green(run.verdict) && std::ranges::count(run.coverage.unjudged_groups, "managed") > 0) {
    terms.insert(terms.begin(), scope_text(run));
  }
  if (terms.empty()) return text;
  return text +
         workflow_command("notice", title(run.verdict), where + join(terms, "; "), run.simulated);
}

}  // namespace

std::string report_annotations(const Report& report, const View& view) {
  std::string text;
  for (const Rollout& rollout : report.rollouts) {
    text +=
        workflow_command("notice", "the rollout", rollout_text(report, rollout), report.simulated);
  }
  const Section changes = level_change_section(report, view);
  for (const Item& change : changes.items) {
    text += workflow_command("notice", "over time", change.text, report.simulated);
  }
  for (const auto& name : report.silent) {
    text += workflow_command("error", name + " sent nothing", silence_of(name).text, false);
  }
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const std::string where = report.kind == Report::Kind::run ? "" : report.labels[index] + ": ";
    text += run_annotations(report.runs[index], where, view);
  }
  for (const auto& difference : report.differences) {
    text += workflow_command("warning", "peers differ", difference_text(report, difference),
                             report.runs[difference.machines.front()].simulated);
  }
  return text;
}

}  // namespace umgate
