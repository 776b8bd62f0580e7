#include "report/report.hpp"

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "report/ci/annotations.hpp"
#include "report/ci/json_printer.hpp"
#include "report/ci/junit.hpp"
#include "report/figures/bars.hpp"
#include "report/html/html_printer.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/text_printer.hpp"

namespace umgate {
namespace {

struct ReportOptions : CommonOptions {
  std::string (*render)(const Report&, const ReportOptions&) = nullptr;
  std::optional<fs::path> output;
  bool fleet = false;
  Words expected;
  bool gate = false;

  void bind(OptionList& list);
};

// By the rules of the search that reads them.
bool holds_results(const fs::path& folder) {
  return std::ranges::any_of(list_folder(folder), [](const fs::path& path) {
    return fs::is_directory(path) ? !fs::is_symlink(path) && holds_results(path)
                                  : has_extension(path, ".json");
  });
}

// When every machine is down nothing arrives, and that is when the report matters most.
std::vector<JudgedRun> runs_that_arrived(const Judge& judge, const ReportOptions& options) {
  std::vector<fs::path> paths(options.operands.begin(), options.operands.end());
  std::erase_if(paths, [](const fs::path& path) {
    return fs::is_directory(path) ? !holds_results(path) : !fs::exists(path);
  });
  return paths.empty() ? std::vector<JudgedRun>() : judge_stored(judge, paths);
}

template <std::string (*Render)(const Report&)>
std::string without_options(const Report& report, const ReportOptions& /*options*/) {
  return Render(report);
}

std::string as_text(const Report& report, const ReportOptions& options) {
  return report_text(report, !options.output && use_colour());
}

std::string as_svg(const Report& report, const ReportOptions& /*options*/) {
  if (report.kind == Report::Kind::fleet) {
    throw InputError("--format svg draws one run; name one machine's results, or use html");
  }
  return ratio_figure(report.runs.back()).standalone();
}

std::string as_junit(const Report& report, const ReportOptions& options) {
  return report_junit(report, options.strict);
}

void ReportOptions::bind(OptionList& list) {
  list.format(render, {{"text", as_text},
                       {"markdown", without_options<report_markdown>},
                       {"html", without_options<report_html>},
                       {"svg", as_svg},
                       {"json", without_options<report_json>},
                       {"junit", as_junit},
                       {"annotations", without_options<report_annotations>},
                       {"benchmark-action", without_options<benchmark_action_json>}});
  list.text("output", "FILE", output, "write the report there, and print nothing");
  list.flag("fleet", fleet, "report the newest run of each machine and GPU, even of one");
  const auto expect = [this](const std::string& name) {
    // A blank variable in a script must not turn the check for silent machines off.
    if (name.empty()) throw InputError("--expect needs a name");
    expected.push_back(name);
  };
  list.add({"expect", "NAME", "a machine, host or folder that must have sent results; repeatable",
            expect, true});
  list.flag("gate", gate, "exit with the worst verdict's code, or 3 if a machine sent nothing");
}

int execute_report(const ReportOptions& options) {
  const fs::path output = options.output.value_or("");
  if (options.output && (output.empty() || fs::is_directory(output))) {
    throw InputError("--output '" + output.string() + "' is not a file's name");
  }
  const Words& expected = options.expected;
  const Judge judge = judge_from(options);
  const Report report = make_report(
      expected.empty() ? judge_operands(judge, options) : runs_that_arrived(judge, options),
      options.fleet, expected);
  const std::string text = options.render(report, options);
  if (output.empty()) {
    print(text);
  } else {
    replace_file(output, text);
  }
  if (!options.gate) return 0;
  if (report.verdict == Verdict::reported)
    throw InputError("--gate: nothing to judge: no ratio has a bound");
  return exit_code(report.verdict);
}

}  // namespace

Command report_command() {
  return make_command(
      {"report", "Report one run, a machine's history or a fleet; needs no GPU", "RESULT...",
       "umgate report fleet --expect node1 --expect node2 --format markdown --output fleet.md"},
      execute_report);
}

}  // namespace umgate
