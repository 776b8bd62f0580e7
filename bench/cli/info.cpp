#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/ctest_run.hpp"
#include "cli/judge_setup.hpp"
#include "cli/verdict_output.hpp"
#include "report/anonymize.hpp"
#include "report/ci/json_printer.hpp"
#include "report/text/terminal.hpp"
#include "report/text/text_printer.hpp"
#include "runner/runner.hpp"

namespace umgate {
namespace {

struct InfoOptions : CTestOptions {
  Words suite;

  void bind(OptionList& list) {
    CTestOptions::bind(list);
    list.list("suite", "LIST", suite, "with --ctest: the scenarios of a whole run", ",");
  }
};

int execute_info(const InfoOptions& options) {
  const Judge judge = judge_from(options);
  const Runner runner(options, judge);
  std::vector<std::string> suite;
  for (const auto* scenario : select_scenarios(options.suite)) {
    suite.push_back(scenario->name);
  }
  if (options.ctest) die_with_ctest();
  const Inspection inspection =
      options.ctest ? runner.begin_ctest_run(ctest_run_to_begin(options.results), std::move(suite))
                    : runner.inspect();
  std::vector<JudgedRun> runs = {judge.judge(inspection)};
  if (options.anonymous) anonymize(runs);
  const JudgedRun& run = runs.front();

  if (options.json) {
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
  return make_command(
      {"info",
       "Show the GPU's attributes, its paradigm, the driver, the link and the threshold files", "",
       "umgate info --device 1"},
      execute_info);
}

}  // namespace umgate
