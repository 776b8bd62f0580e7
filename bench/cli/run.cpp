#include <algorithm>
#include <cstdlib>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/ctest_run.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "measure/measure.hpp"
#include "report/text/text_printer.hpp"
#include "results/run_folder.hpp"
#include "runner/runner.hpp"

namespace umgate {
namespace {

struct RunCommandOptions : CTestOptions {
  void bind(OptionList& list) {
    CTestOptions::bind(list);
    const auto set_against = [this](const std::string& word) {
      // A script's unset variable must not turn the comparison off.
      if (word.empty()) throw InputError("--against: name the other program");
      against = word;
    };
    list.add({"against", "PROGRAM",
              "take turns with another umgate, and fail where this one is the slower; if their "
              "driver libraries differ, where the newer is",
              set_against})
        .from_environment = true;
    const auto with_against = [](Option& option) {
      option.help.insert(0, "with --against: ");
      option.needs = "against";
      option.from_environment = true;
    };
    with_against(list.fraction("tolerance", terms.tolerance, {0.001, 0.99},
                               "the margin of an arm of the GPU or the link"));
    with_against(list.fraction("host-tolerance", terms.host_tolerance, {0, 10},
                               "the least margin of any other arm"));
    with_against(list.count("pairs", least_pairs, {1, 1000}, "the fewest pairs of processes"));
    with_against(list.flag("keep-sides", terms.keep_sides,
                           "judge this side even if the other has the newer driver library"));
  }
};

// Reading the threshold files would be most of such a test's time, and no bound bears on a skip.
// umgate.info and umgate.summary read them, and report their mistakes.
bool is_known_ctest_skip(const std::vector<const Declaration*>& scenarios,
                         const CTestOptions& options) {
  const auto folder = options.ctest ? ctest_run(options.results) : std::nullopt;
  const auto machine = folder ? stored_inspection(*folder) : std::nullopt;
  return machine && machine->status != Status::error &&
         std::ranges::all_of(scenarios, [&](const Declaration* scenario) {
           return foreseen_skip(*scenario, options.settings, *machine).has_value();
         });
}

int execute_run(const RunCommandOptions& options) {
  const bool ctest = options.ctest;
  const auto scenarios = select_scenarios(options.operands);
  Policy policy = policy_from(options);
  policy.whole_run = !ctest;
  const Judge judge(
      catalog(), is_known_ctest_skip(scenarios, options) ? Thresholds() : thresholds_from(options),
      std::move(policy));
  const Runner runner(options, judge);

  if (ctest) die_with_ctest();
  const fs::path folder =
      ctest ? ctest_run_to_join(options.results, runner) : open_run(options.results, false);
  const JudgedRun run = judge.judge(runner.run(scenarios, folder));
  if (!ctest) keep_verdict(judge, run);
  // CTest sets this for a dashboard. Elsewhere the tags would only clutter the output.
  if (ctest && std::getenv("DASHBOARD_TEST_FROM_CTEST") != nullptr) print(ctest_measurements(run));
  print_runs({run}, options);
  return exit_code_for(run.verdict, options);
}

}  // namespace

Command run_command() {
  return make_command({"run", "Measure scenarios, write their results and judge them",
                       "[SCENARIO|LABEL...]", "umgate run cold transfer --size 16MiB,64MiB"},
                      execute_run);
}

}  // namespace umgate
