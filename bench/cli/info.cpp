#include "cli/console.hpp"
#include "cli/runner.hpp"
#include "report/ci/json_printer.hpp"
#include "report/text/terminal.hpp"
#include "report/text/text_printer.hpp"
#include "results/run_folder.hpp"

namespace umgate {
namespace {

int execute_info(const Arguments& arguments) {
  const Judge judge = judge_from(arguments);
  const Runner runner(arguments, judge);
  std::vector<std::string> suite;
  for (const auto* scenario : select_scenarios(arguments.list("suite", ","))) {
    suite.push_back(scenario->name);
  }
  const fs::path folder = arguments.has("ctest") ? open_run(results_folder(arguments), true) : "";
  const JudgedRun run = judge.judge(runner.inspect(folder, std::move(suite)).inspections.front());

  if (arguments.format() == "json") {
    print(info_json(run));
  } else {
    print(info_text(run));
    if (!run.reason.empty())
      print(painted(run.verdict, use_colour()) + ": " + inert(run.reason) + '\n');
  }
  return exit_code(run.verdict);
}

}  // namespace

Command info_command() {
  return {"info",
          "Show the GPU's attributes, its paradigm, the driver, the link and the threshold files",
          "",
          "umgate info --device 1",
          {ctest_option(), {"suite", "LIST", "with --ctest: the scenarios of a whole run", true}},
          {"text", "json"},
          execute_info};
}

}  // namespace umgate
