#include <algorithm>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "judge/fleet.hpp"

namespace umgate {
namespace {

int execute_check(const TextOrJsonOptions& options) {
  auto runs = judge_operands(judge_from(options), options);
  if (!options.rejudge) note_graver_kept_verdicts(runs);
  let_newest_answer(histories_of(runs), runs, {options.strict});
  print_runs(runs, options);
  const Verdict verdict = worst(runs);
  if (!judged_nothing(verdict)) return exit_code(verdict);
  warn(std::ranges::max_element(runs, {}, &JudgedRun::date)->path.string() +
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
