#include "report/report.hpp"

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "report/anonymize.hpp"
#include "report/formats.hpp"
#include "results/run_dates.hpp"

namespace umgate {
namespace {

struct ReportOptions : CommonOptions {
  ReportPrinter printer = nullptr;
  Tolerance tolerance;
  std::optional<fs::path> output;
  bool fleet = false;
  Words expected;
  bool gate = false;

  void bind(OptionList& list);
};

// By the rules of the search that reads them. An empty run folder is an unfinished run.
bool holds_results(const fs::path& folder) {
  return has_run_name(fs::canonical(folder)) ||
         std::ranges::any_of(list_folder(folder), [](const fs::path& path) {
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

// A result is a .json file among the operands, or under one of them.
void refuse_to_overwrite_results(const fs::path& output, const Words& operands) {
  const fs::path target = fs::weakly_canonical(fs::absolute(output));
  for (const auto& operand : operands) {
    const fs::path input = fs::weakly_canonical(fs::absolute(operand));
    const bool within = std::ranges::mismatch(input, target).in1 == input.end();
    if (input == target || (within && has_extension(target, ".json") && fs::exists(target))) {
      throw InputError("--output '" + output.string() + "' is one of the results that are read");
    }
  }
}

void ReportOptions::bind(OptionList& list) {
  list.format(printer, report_formats());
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
  bind_tolerance(list, tolerance);
}

int execute_report(const ReportOptions& options) {
  const fs::path output = options.output.value_or("");
  if (options.output && (output.empty() || fs::is_directory(output))) {
    throw InputError("--output '" + output.string() + "' is not a file's name");
  }
  if (options.output) refuse_to_overwrite_results(output, options.operands);
  const Words& expected = options.expected;
  const Judge judge = judge_from(options);
  Report report = make_report(
      expected.empty() ? judge_operands(judge, options) : runs_that_arrived(judge, options),
      {options.fleet, expected, options.tolerance, options.strict});
  for (const JudgedRun& run : report.runs) {
    for (const auto& file : run.bounds.files) {
      std::error_code absent;
      if (!fs::equivalent(output, file->path, absent)) continue;
      throw InputError("--output '" + output.string() + "' is one of the threshold files");
    }
  }
  if (report.kind == Report::Kind::history && !options.rejudge) {
    restore_kept_verdicts(judge, report.runs);
  } else if (!options.rejudge) {
    note_graver_kept_verdicts(report.runs);
  }
  if (options.anonymous) anonymize(report, expected);
  const std::string text = options.printer(report, view_from(options, !output.empty()));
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
