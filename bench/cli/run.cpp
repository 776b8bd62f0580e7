#include <cstdlib>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/runner.hpp"
#include "cli/verdict_output.hpp"
#include "report/text/text_printer.hpp"
#include "results/run_folder.hpp"

namespace umgate {
namespace {

int execute_run(const CTestOptions& options) {
  const bool ctest = options.ctest;
  const auto scenarios = select_scenarios(options.operands);
  Policy policy = policy_from(options);
  policy.whole_run = !ctest;
  const Judge judge(catalog(), thresholds_from(options), std::move(policy));
  const Runner runner(options, judge);

  const fs::path results = options.results;
  const auto shared = ctest ? ctest_run(results) : std::nullopt;
  const JudgedRun run =
      judge.judge(runner.run(scenarios, shared ? *shared : open_run(results, ctest)));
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
