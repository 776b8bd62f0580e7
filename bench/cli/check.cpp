#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"

namespace umgate {
namespace {

int execute_check(const TextOrJsonOptions& options) {
  auto runs = judge_operands(judge_from(options), options);
  if (!options.rejudge) note_graver_kept_verdicts(runs);
  print_runs(runs, options);
  if (!judged_nothing(worst(runs))) return exit_code(worst(runs));
  warn(runs.front().path.string() +
       ": nothing to judge: no ratio there has both times and a bound");
  return exit_bad_input;
}

}  // namespace

Command check_command() {
  return make_command({"check", "Judge stored results, or any Google Benchmark JSON; needs no GPU",
                       "RESULT...", "umgate check table.json --gpu \"Tesla T4\""},
                      execute_check);
}

}  // namespace umgate
