#include <fmt/format.h>

#include <algorithm>
#include <map>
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
#include "runner/program_turns.hpp"
#include "support/formatting.hpp"
#include "support/name_filter.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

struct CompareOptions : CommonOptions {
  ComparisonPrinter printer = nullptr;
  Tolerance tolerance;
  Words before;
  Words after;
  std::optional<std::string> filter;
  std::string metric = real_time_metric;
  bool run = false;

  void bind(OptionList& list) {
    list.format(printer, comparison_formats());
    bind_tolerance(list, tolerance);
    list.list("before", "RESULT", before, "one more run before; repeatable");
    list.list("after", "RESULT", after, "one more run after; repeatable");
    list.text("filter", "REGEX", filter,
              "compare only the benchmark entries that match, or with -REGEX the others");
    list.text("metric", "NAME", metric,
              "what of a benchmark to compare: cpu_time, or a counter, as NAME, NAME:higher or "
              "NAME:lower");
    list.flag("run", run,
              "the operands are two Google Benchmark or nvbench programs, to be run in turns; "
              "their arguments follow --");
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

bool is_of_turns(const Run& run) {
  return run.attempts.empty() && !run.imports.empty() &&
         std::ranges::none_of(run.imports, &std::string::empty,
                              [](const Import& file) { return turn_of(file); });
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
      // A turn is too short to be held to a bound by itself, and may lack an entry of a ratio.
      all.push_back(is_of_turns(run) ? judge_run(run, {}, {}, judge.policy()) : judge.judge(run));
    }
    return all;
  };
  auto before = judged(sides.before);
  auto after = judged(sides.after);
  judge.check_ratios(std::move(declared));
  check_sides(before, after);
  return {std::move(before), std::move(after)};
}

// Finds each benchmark's rule in the threshold files for its GPU, and remembers what was asked for.
class BenchmarkRules {
 public:
  BenchmarkRules(const Judge& judge, const CompareOptions& options)
      : judge_(&judge), options_(&options), selects_(name_filter(options.filter.value_or("^"))) {}

  // It refers to this object.
  EntryPolicy policy() {
    return {options_->tolerance.least.value_or(entry_tolerance), options_->strict,
            options_->must_catch, metric_named(options_->metric),
            [this](const Benchmark& benchmark) { return rule_for(benchmark); }};
  }

  // Throws InputError if --filter or --metric matched nothing.
  void check_options() const {
    if (options_->filter && by_gpu_.empty()) {
      throw InputError("--filter '" + *options_->filter +
                       "' selects no entry of a Google Benchmark or nvbench file");
    }
    const std::string metric = metric_named(options_->metric).name;
    if (metric == real_time_metric || metrics_.contains(metric)) return;
    if (metrics_.empty()) throw InputError("--metric needs Google Benchmark or nvbench results");
    throw InputError("--metric: " +
                     unknown_word("metric", metric, {metrics_.begin(), metrics_.end()}));
  }

  void note_unused(Words& notes) const {
    for (const auto& [gpu, bounds] : by_gpu_) {
      for (const auto& note : bounds.unused_rules({names_.begin(), names_.end()}))
        add_once(notes, note);
    }
  }

 private:
  std::optional<BenchmarkRule> rule_for(const Benchmark& benchmark) {
    names_.insert(benchmark.name);
    if (!selects_(benchmark.name)) return std::nullopt;
    for (const BenchmarkFigure& figure : benchmark.figures) metrics_.insert(figure.metric);
    if (!by_gpu_.contains(benchmark.gpu)) {
      Facts facts;
      if (!benchmark.gpu.empty()) facts[fact::gpu_name] = benchmark.gpu;
      by_gpu_.emplace(benchmark.gpu, judge_->bounds_for(std::move(facts), false));
    }
    return by_gpu_.at(benchmark.gpu).rule_for(benchmark.name);
  }

  const Judge* judge_;
  const CompareOptions* options_;
  std::function<bool(const std::string&)> selects_;
  std::map<std::string, Bounds> by_gpu_;
  std::set<std::string> names_;
  std::set<std::string> metrics_;
};

// The paths before, and those after. With --run, they are made first.
std::pair<Words, Words> paths_of_sides(const CompareOptions& options, const EntryPolicy& policy) {
  auto before = options.before;
  auto after = options.after;
  const auto& operands = options.operands;
  if (options.run) {
    if (operands.size() < 2 || !before.empty() || !after.empty())
      throw InputError("--run takes two programs and no results: --run BASE HEAD [-- ARGS]");
    const auto [base, head] = run_programs_in_turns(operands, policy, options.results, options);
    return {{base}, {head}};
  }
  if (operands.size() == 2) {
    before.push_back(operands[0]);
    after.push_back(operands[1]);
  }
  if (before.empty() || after.empty() || (!operands.empty() && operands.size() != 2)) {
    throw InputError("give BEFORE and AFTER, or --before and --after");
  }
  return {before, after};
}

int execute_compare(const CompareOptions& options) {
  // The bounds come from the runs before, so imported figures need no GPU's name here.
  Policy policy = policy_from(options);
  policy.needs_gpu_name = false;
  Tolerance tolerance = options.tolerance;
  tolerance.must_catch = std::exchange(policy.must_catch, std::nullopt);
  const Judge judge(catalog(), thresholds_from(options), std::move(policy));
  BenchmarkRules rules(judge, options);
  const auto [before, after] = paths_of_sides(options, rules.policy());
  Sides sides{runs_of_side(judge, before), runs_of_side(judge, after)};
  const std::size_t shared = separate(sides);
  const Words copies = copied_imports(sides);
  const auto [runs_before, runs_after] = judge_sides(sides, judge);
  Comparison comparison = compare(runs_before, runs_after, tolerance, options.strict);
  compare_entries(imports_in_order(sides.before, before), imports_in_order(sides.after, after),
                  rules.policy(), comparison);
  rules.check_options();
  if (comparison.verdict == Verdict::not_measured) {
    throw InputError(fmt::format(
        "{} and {} have no ratio in common, and no entry{}{}", before.front(), after.front(),
        comparison.notes.empty() ? "" : "; ", join(comparison.notes, "; ")));
  }
  if (std::ranges::any_of(sides.after, is_of_turns) &&
      std::ranges::any_of(comparison.entries,
                          [&](auto& row) { return judge.uses_entry(row.name); })) {
    comparison.notes.emplace_back("turns judge no ratio between benchmarks; 'umgate check' does");
  }
  rules.note_unused(comparison.notes);
  if (!copies.empty())
    comparison.notes.push_back("the same figures as a file before, so perhaps a stale copy: " +
                               join(copies));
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
      {"compare", "Show what got slower between two runs, benchmark files or benchmark programs",
       "BEFORE AFTER | --run BASE HEAD [-- ARGS]",
       "umgate compare results/driver-580 results/driver-590"},
      execute_compare);
}

}  // namespace umgate
