#include <cstdlib>

#include "cli/console.hpp"
#include "cli/runner.hpp"
#include "report/text/text_printer.hpp"
#include "results/run_folder.hpp"

namespace umgate {
namespace {

int execute_run(const Arguments& arguments) {
  const bool ctest = arguments.has("ctest");
  const auto scenarios = select_scenarios(arguments.operands());
  Policy policy = policy_from(arguments);
  policy.whole_run = !ctest;
  const Judge judge(catalog(), thresholds_from(arguments), std::move(policy));
  const Runner runner(arguments, judge);

  const fs::path results = results_folder(arguments);
  const auto shared = ctest ? ctest_run(results) : std::nullopt;
  const JudgedRun run =
      judge.judge(runner.run(scenarios, shared ? *shared : open_run(results, ctest)));
  // CTest sets this for a dashboard. Elsewhere the tags would only clutter the output.
  if (ctest && std::getenv("DASHBOARD_TEST_FROM_CTEST") != nullptr) print(ctest_measurements(run));
  print_runs({run}, arguments);
  return exit_code_for(run.verdict, arguments);
}

}  // namespace

Command run_command() {
  return {"run",
          "Measure scenarios, write their results and judge them",
          "[SCENARIO|LABEL...]",
          "umgate run cold transfer --size 16MiB,64MiB",
          {ctest_option()},
          {"text", "json"},
          execute_run};
}

}  // namespace umgate
