#include "report/report.hpp"

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/console.hpp"
#include "cli/shared.hpp"
#include "report/ci/annotations.hpp"
#include "report/ci/json_printer.hpp"
#include "report/ci/junit.hpp"
#include "report/figures/bars.hpp"
#include "report/html/html_printer.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/text_printer.hpp"

namespace umgate {
namespace {

// By the rules of the search that reads them.
bool holds_results(const fs::path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const fs::path& path) {
    return fs::is_directory(path) ? !fs::is_symlink(path) && holds_results(path)
                                  : has_extension(path, ".json");
  });
}

// When every machine is down nothing arrives, and that is when the report matters most.
std::vector<JudgedRun> runs_that_arrived(const Judge& judge, const Arguments& arguments) {
  std::vector<fs::path> paths(arguments.operands().begin(), arguments.operands().end());
  std::erase_if(paths, [](const fs::path& path) {
    return fs::is_directory(path) ? !holds_results(path) : !fs::exists(path);
  });
  return paths.empty() ? std::vector<JudgedRun>() : judge_stored(judge, paths);
}

std::string formatted(const Report& report, const Arguments& arguments) {
  const std::string& format = arguments.format();
  if (format == "markdown") return report_markdown(report);
  if (format == "html") return report_html(report);
  if (format == "svg") {
    if (report.kind == Report::Kind::fleet) {
      throw InputError("--format svg draws one run; name one machine's results, or use html");
    }
    return ratio_figure(report.runs.back()).standalone();
  }
  if (format == "json") return report_json(report);
  if (format == "junit") return report_junit(report, arguments.has("strict"));
  if (format == "annotations") return report_annotations(report);
  if (format == "benchmark-action") return benchmark_action_json(report);
  return report_text(report, !arguments.has("output") && use_colour());
}

int execute_report(const Arguments& arguments) {
  const fs::path output = arguments.text("output");
  if (arguments.has("output") && (output.empty() || fs::is_directory(output))) {
    throw InputError("--output '" + output.string() + "' is not a file's name");
  }
  const auto expected = arguments.list("expect");
  // A blank variable in a script must not turn the check for silent machines off.
  if (arguments.has("expect") && expected.empty()) throw InputError("--expect needs a name");
  const Judge judge = judge_from(arguments);
  const Report report = make_report(
      expected.empty() ? judge_operands(judge, arguments) : runs_that_arrived(judge, arguments),
      arguments.has("fleet"), expected);
  const std::string text = formatted(report, arguments);
  if (output.empty()) {
    print(text);
  } else {
    replace_file(output, text);
  }
  if (!arguments.has("gate")) return 0;
  if (report.verdict == Verdict::reported)
    throw InputError("--gate: nothing to judge: no ratio has a bound");
  return exit_code(report.verdict);
}

}  // namespace

Command report_command() {
  return {"report",
          "Report one run, a machine's history or a fleet; needs no GPU",
          "RESULT...",
          "umgate report fleet --expect node1 --expect node2 --format markdown --output fleet.md",
          {{"output", "FILE", "write the report there, and print nothing"},
           {"fleet", "", "report the newest run of each machine and GPU, even of one"},
           {"expect", "NAME", "a machine, host or folder that must have sent results; repeatable",
            true},
           {"gate", "", "exit with the worst verdict's code, or 3 if a machine sent nothing"}},
          {"text", "markdown", "html", "svg", "json", "junit", "annotations", "benchmark-action"},
          execute_report};
}

}  // namespace umgate
