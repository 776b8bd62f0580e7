#include "report/report.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "report/anonymize.hpp"
#include "report/ci/json_printer.hpp"
#include "report/formats.hpp"
#include "results/pack.hpp"
#include "results/run_dates.hpp"
#include "results/run_finder.hpp"
#include "support/dates.hpp"

namespace umgate {
namespace {

struct ReportOptions : CommonOptions {
  ReportPrinter printer = nullptr;
  Tolerance tolerance;
  std::optional<fs::path> output;
  bool fleet = false;
  Words expected;
  std::optional<double> max_age;
  bool gate = false;

  void bind(OptionList& list);
};

// By the rules of the search that reads them. An empty run folder is an unfinished run.
bool holds_results(const fs::path& folder) {
  return has_run_name(fs::canonical(folder)) ||
         std::ranges::any_of(list_folder(folder), [](const fs::path& path) {
           return fs::is_directory(path) ? !fs::is_symlink(path) && holds_results(path)
                                         : has_extension(path, ".json") || is_pack(path);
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

// A result is a .json file among the operands, or under one of them. A new file of that kind would
// be read as one the next time, unless it is a report that the search knows for what it is.
void refuse_to_spoil_results(const fs::path& output, const ReportOptions& options) {
  const fs::path target = fs::weakly_canonical(fs::absolute(output));
  const bool known = options.printer == report_json || options.printer == benchmark_action_json;
  const bool harmless = !(has_extension(target, ".json") || is_pack(target)) ||
                        (known && (!fs::exists(target) || is_own_report(target)));
  for (const auto& operand : options.operands) {
    const fs::path input = fs::weakly_canonical(fs::absolute(operand));
    const bool within = std::ranges::mismatch(input, target).in1 == input.end();
    if (input == target || (within && !harmless)) {
      throw InputError("--output '" + output.string() + "' is one of the results that are read");
    }
  }
}

double to_seconds(const std::string& word) {
  static const std::map<std::string, double> units = {
      {"s", 1}, {"m", 60}, {"h", 3600}, {"d", seconds_a_day}, {"w", 7 * seconds_a_day}};
  const std::size_t digits = std::min(word.find_first_not_of("0123456789."), word.size());
  const auto unit = units.find(word.substr(digits));
  char* end = nullptr;
  const double count = std::strtod(word.c_str(), &end);
  if (unit == units.end() || end != &word[digits] || count <= 0) {
    throw InputError("--max-age '" + word + "' is not a duration such as 90m, 36h, 7d or 2w");
  }
  return count * unit->second;
}

// The other formats have one verdict for each row, which must then be the one that decides.
bool has_room_for_kept_verdicts(ReportPrinter printer) {
  const std::set<std::string> roomy = {"text", "markdown", "html", "svg", "json", "bug"};
  return std::ranges::any_of(report_formats(), [&](const auto& format) {
    return format.second == printer && roomy.contains(format.first);
  });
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
  list.add({"max-age", "DURATION", "a machine whose newest run is older is an error, as 36h or 7d",
            [this](const std::string& word) { max_age = to_seconds(word); }});
  list.flag("gate", gate, "exit with the worst verdict's code, or 3 if a machine sent nothing");
  bind_tolerance(list, tolerance);
}

int execute_report(const ReportOptions& options) {
  const fs::path output = options.output.value_or("");
  if (options.output && (output.empty() || fs::is_directory(output))) {
    throw InputError("--output '" + output.string() + "' is not a file's name");
  }
  if (options.output) refuse_to_spoil_results(output, options);
  const Words& expected = options.expected;
  const Judge judge = judge_from(options);
  ReportRequest request{
      options.fleet, expected, options.tolerance, {options.strict, options.max_age, timestamp()}};
  if (!options.rejudge && has_room_for_kept_verdicts(options.printer)) {
    request.restore = [&](std::vector<JudgedRun>& runs) { restore_kept_verdicts(judge, runs); };
  }
  Report report = make_report(
      expected.empty() ? judge_operands(judge, options) : runs_that_arrived(judge, options),
      request);
  for (const JudgedRun& run : report.runs) {
    for (const auto& file : run.bounds.files) {
      std::error_code absent;
      if (!fs::equivalent(output, file->path, absent)) continue;
      throw InputError("--output '" + output.string() + "' is one of the threshold files");
    }
  }
  if (!options.rejudge && !(report.kind == Report::Kind::history && request.restore)) {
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
