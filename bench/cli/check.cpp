#include "cli/console.hpp"
#include "cli/shared.hpp"

namespace umgate {
namespace {

int execute_check(const Arguments& arguments) {
  const auto runs = judge_operands(judge_from(arguments), arguments);
  print_runs(runs, arguments);
  if (!judged_nothing(worst(runs))) return exit_code(worst(runs));
  warn(runs.front().path.string() +
       ": nothing to judge: no ratio there has both times and a bound");
  return exit_bad_input;
}

}  // namespace

Command check_command() {
  return {"check",      "Judge stored results, or any Google Benchmark JSON; needs no GPU",
          "RESULT...",  "umgate check table.json --gpu \"Tesla T4\"",
          {},           {"text", "json"},
          execute_check};
}

}  // namespace umgate
