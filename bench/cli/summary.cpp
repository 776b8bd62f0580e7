#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/ctest_run.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "results/run_folder.hpp"

namespace umgate {
namespace {

struct SummaryOptions : CTestOptions {
  bool reprint = false;

  void bind(OptionList& list) {
    CTestOptions::bind(list);
    list.flag("reprint", reprint, "print the summary of the calling ctest's run, if any");
  }
};

constexpr const char* summary_file = "summary.txt";

// CTest runs this after any tests at all, so it says nothing unless the gate was among them.
int reprint(const std::optional<fs::path>& folder) {
  if (folder && fs::exists(*folder / summary_file)) {
    // A blank line on each side sets it apart, and the verdict's line ends even if one is trimmed.
    print('\n' + read_file(*folder / summary_file, 64U << 20U) + '\n');
    if (const auto warning = why_overshadowed(*folder)) warn("warning: " + *warning);
  }
  return 0;
}

// --rerun-failed can run the summary alone. What failed must then fail again, even if somebody has
// used `umgate run` since.
fs::path run_of_another(const SummaryOptions& options) {
  if (options.ctest) {
    if (const auto folder = newest_ctest_run(options.results)) return *folder;
  }
  const auto runs = list_runs(options.results);
  if (runs.empty()) throw InputError(options.results.string() + ": holds no run to summarise");
  return runs.back();
}

int execute_summary(const SummaryOptions& options) {
  const auto own = ctest_run(options.results);
  if (options.reprint) return reprint(own);
  if (own) finish_ctest_run(*own);
  const fs::path folder = own ? *own : run_of_another(options);

  const Judge judge = judge_from(options);
  const auto runs = judge_stored(judge, {folder});
  if (runs.size() != 1) throw InputError(folder.string() + ": holds results of several runs");
  const JudgedRun& run = runs.front();
  // A later summary of the same run must not repaint the verdict that it got when it ended.
  if (own) keep_verdict(judge, run);
  write_reports(folder, summary_file, run, options);
  print_runs(runs, options);
  return exit_code_for(run.verdict, options);
}

}  // namespace

Command summary_command() {
  return make_command(
      {"summary", "Judge the newest run as a whole, and write its reports into its folder", "",
       "umgate summary --results build/umgate-results --require managed"},
      execute_summary);
}

}  // namespace umgate
