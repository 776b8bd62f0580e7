#include <fmt/format.h>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "report/ci/json_printer.hpp"
#include "report/html/html_printer.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/text_printer.hpp"

namespace umgate {
namespace {

std::string comparison_for_console(const Comparison& comparison) {
  return comparison_text(comparison, use_colour());
}

struct CompareOptions : CommonOptions {
  std::string (*render)(const Comparison&) = nullptr;
  Tolerance tolerance;
  Words before;
  Words after;

  void bind(OptionList& list) {
    list.format(render, {{"text", comparison_for_console},
                         {"markdown", comparison_markdown},
                         {"html", comparison_html},
                         {"json", comparison_json}});
    bind_tolerance(list, tolerance);
    list.list("before", "RESULT", before, "one more run before; repeatable");
    list.list("after", "RESULT", after, "one more run after; repeatable");
  }
};

// Runs of one side vote, so an old driver's runs among them would outvote the new one's.
std::vector<JudgedRun> side_of(const Judge& judge, const std::vector<std::string>& paths) {
  auto runs = judge_stored(judge, {paths.begin(), paths.end()});
  for (const auto& run : runs) {
    for (const auto& [key, one, other] : changes(runs.front().facts, run.facts)) {
      if (key != fact::driver && key != fact::toolkit && key != fact::gpu_name) continue;
      throw InputError(fmt::format("{} and {} are on one side, and differ in {} ({} and {})",
                                   runs.front().path.string(), run.path.string(), key, one, other));
    }
  }
  return runs;
}

int execute_compare(const CompareOptions& options) {
  auto before = options.before;
  auto after = options.after;
  const auto& operands = options.operands;
  if (operands.size() == 2) {
    before.push_back(operands[0]);
    after.push_back(operands[1]);
  }
  if (before.empty() || after.empty() || (!operands.empty() && operands.size() != 2)) {
    throw InputError("give BEFORE and AFTER, or --before and --after");
  }
  // The bounds come from the runs before, so imported figures need no GPU's name here.
  Policy policy = policy_from(options);
  policy.needs_gpu_name = false;
  const Judge judge(catalog(), thresholds_from(options), std::move(policy));
  const Comparison comparison =
      compare(side_of(judge, before), side_of(judge, after), options.tolerance, options.strict);
  if (comparison.verdict == Verdict::not_measured) {
    throw InputError(before.front() + " and " + after.front() + " have no ratio in common");
  }
  print(options.render(comparison));
  return exit_code(comparison.verdict);
}

}  // namespace

Command compare_command() {
  return make_command(
      {"compare",
       "Show what moved in ratios, times and environment; a side may be a folder of runs",
       "BEFORE AFTER", "umgate compare results/driver-580 results/driver-590"},
      execute_compare);
}

}  // namespace umgate
