#include <fmt/format.h>

#include <umgate/error.hpp>

#include "cli/console.hpp"
#include "cli/shared.hpp"
#include "report/ci/json_printer.hpp"
#include "report/html/html_printer.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/text_printer.hpp"

namespace umgate {
namespace {

std::string formatted(const Comparison& comparison, const std::string& format) {
  if (format == "json") return comparison_json(comparison);
  if (format == "html") return comparison_html(comparison);
  if (format == "markdown") return comparison_markdown(comparison);
  return comparison_text(comparison, use_colour());
}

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

int execute_compare(const Arguments& arguments) {
  auto before = arguments.list("before");
  auto after = arguments.list("after");
  const auto& operands = arguments.operands();
  if (operands.size() == 2) {
    before.push_back(operands[0]);
    after.push_back(operands[1]);
  }
  if (before.empty() || after.empty() || (!operands.empty() && operands.size() != 2)) {
    throw InputError("give BEFORE and AFTER, or --before and --after");
  }
  // The bounds come from the runs before, so imported figures need no GPU's name here.
  Policy policy = policy_from(arguments);
  policy.needs_gpu_name = false;
  const Judge judge(catalog(), thresholds_from(arguments), std::move(policy));
  const Comparison comparison = compare(side_of(judge, before), side_of(judge, after),
                                        tolerance_from(arguments), arguments.has("strict"));
  if (comparison.verdict == Verdict::not_measured) {
    throw InputError(before.front() + " and " + after.front() + " have no ratio in common");
  }
  print(formatted(comparison, arguments.format()));
  return exit_code(comparison.verdict);
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Show what moved in ratios, times and environment; a side may be a folder of runs",
          "BEFORE AFTER",
          "umgate compare results/driver-580 results/driver-590",
          {tolerance_option(),
           host_tolerance_option(),
           {"before", "RESULT", "one more run before; repeatable", true},
           {"after", "RESULT", "one more run after; repeatable", true}},
          {"text", "markdown", "html", "json"},
          execute_compare};
}

}  // namespace umgate
