#include "cli/verdict_output.hpp"

#include <cerrno>

#include "cli/console.hpp"
#include "report/anonymize.hpp"
#include "report/ci/json_printer.hpp"
#include "report/html/html_printer.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/text_printer.hpp"
#include "results/kept_verdict.hpp"

namespace umgate {

View view_from(const CommonOptions& options, bool to_file) {
  return {options.verbose, !to_file && use_colour(), program_invocation_short_name};
}

void print_runs(std::vector<JudgedRun> runs, const TextOrJsonOptions& options) {
  if (options.anonymous) anonymize(runs);
  print(options.json ? runs_json(runs) : runs_text(runs, view_from(options)));
}

void write_reports(const fs::path& folder, const char* text_name, const JudgedRun& run,
                   const CommonOptions& options) {
  Report report = make_report({run});
  if (options.anonymous) anonymize(report, {});
  const View view = view_from(options, true);
  write_run_report(folder / text_name, report_text(report, view));
  write_run_report(folder / "summary.md", report_markdown(report, view));
  write_run_report(folder / "report.html", report_html(report, view));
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
