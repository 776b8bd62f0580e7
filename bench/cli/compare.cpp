#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/verdict_output.hpp"
#include "judge/entry_comparison.hpp"
#include "report/anonymize.hpp"
#include "report/formats.hpp"
#include "results/run_finder.hpp"
#include "results/sides.hpp"
#include "support/formatting.hpp"
#include "support/name_filter.hpp"

namespace umgate {
namespace {

struct CompareOptions : CommonOptions {
  ComparisonPrinter printer = nullptr;
  Tolerance tolerance;
  Words before;
  Words after;
  std::optional<std::string> filter;

  void bind(OptionList& list) {
    list.format(printer, comparison_formats());
    bind_tolerance(list, tolerance);
    list.list("before", "RESULT", before, "one more run before; repeatable");
    list.list("after", "RESULT", after, "one more run after; repeatable");
    list.text("filter", "REGEX", filter,
              "compare only the benchmark entries that match, or with -REGEX the others");
  }
};

std::vector<Run> runs_of_side(const Judge& judge, const Words& paths) {
  std::vector<Run> runs;
  for_each_run(
      {paths.begin(), paths.end()},
      [&](const std::string& entry) { return judge.uses_entry(entry); },
      [&](Run&& run) { runs.push_back(std::move(run)); });
  return runs;
}

// The runs before, and those after.
std::pair<std::vector<JudgedRun>, std::vector<JudgedRun>> judge_sides(const Sides& sides,
                                                                      const Judge& judge) {
  // Results declare their ratios, so another program's scenarios can be judged here.
  std::set<std::string> declared;
  const auto judged = [&](const std::vector<Run>& runs) {
    std::vector<JudgedRun> all;
    for (const Run& run : runs) {
      for (const Attempt& attempt : run.attempts) {
        for (const auto& ratio : attempt.scenario.ratios) declared.insert(ratio.id());
      }
      all.push_back(judge.judge(run));
    }
    return all;
  };
  auto before = judged(sides.before);
  auto after = judged(sides.after);
  judge.check_ratios(std::move(declared));
  check_sides(before, after);
  return {std::move(before), std::move(after)};
}

EntryPolicy entry_policy_from(const CompareOptions& options, const Sides& sides) {
  EntryPolicy policy{options.tolerance.least.value_or(entry_tolerance), options.strict};
  if (!options.filter) return policy;
  policy.selects = name_filter(*options.filter);
  for (const auto* side : {&sides.before, &sides.after}) {
    for (const Run& run : *side) {
      for (const Import& file : run.imports) {
        if (std::ranges::any_of(file.entries, policy.selects, &Entry::name)) return policy;
      }
    }
  }
  throw InputError("--filter '" + *options.filter +
                   "' selects no entry of a Google Benchmark or nvbench file");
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
  Tolerance tolerance = options.tolerance;
  tolerance.must_catch = std::exchange(policy.must_catch, std::nullopt);
  const Judge judge(catalog(), thresholds_from(options), std::move(policy));
  Sides sides{runs_of_side(judge, before), runs_of_side(judge, after)};
  const std::size_t shared = separate(sides);
  const auto [runs_before, runs_after] = judge_sides(sides, judge);
  Comparison comparison = compare(runs_before, runs_after, tolerance, options.strict);
  compare_entries(sides.before, sides.after, entry_policy_from(options, sides), comparison);
  if (comparison.verdict == Verdict::not_measured) {
    throw InputError(fmt::format(
        "{} and {} have no ratio in common, and no entry{}{}", before.front(), after.front(),
        comparison.notes.empty() ? "" : "; ", join(comparison.notes, "; ")));
  }
  if (shared > 0) {
    comparison.notes.push_back("given for both sides, and counted on one only: " +
                               counted(shared, "file"));
  }
  if (options.anonymous) anonymize(comparison, runs_before, runs_after);
  print(options.printer(comparison, view_from(options)));
  return exit_code(comparison.verdict);
}

}  // namespace

Command compare_command() {
  return make_command(
      {"compare", "Show what got slower between two runs, benchmark files, or folders of either",
       "BEFORE AFTER", "umgate compare results/driver-580 results/driver-590"},
      execute_compare);
}

}  // namespace umgate
