#include "cli/verdict_output.hpp"

#include "cli/console.hpp"
#include "report/ci/json_printer.hpp"
#include "report/text/text_printer.hpp"

namespace umgate {

void print_runs(const std::vector<JudgedRun>& runs, const TextOrJsonOptions& options) {
  print(options.json ? runs_json(runs) : runs_text(runs, use_colour()));
}

void CTestOptions::bind(OptionList& list) {
  TextOrJsonOptions::bind(list);
  list.flag("ctest", ctest, "act as one test of the calling ctest's run");
}

int exit_code_for(Verdict verdict, const CTestOptions& options) {
  const bool as_skip = verdict == Verdict::not_measured ||
                       (verdict == Verdict::inconclusive && options.ctest && !options.strict);
  return exit_code(as_skip ? Verdict::skipped : verdict);
}

}  // namespace umgate
