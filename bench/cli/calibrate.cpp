#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/calibration_file.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/patience.hpp"
#include "cli/runner.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
#include "judge/calibration_update.hpp"
#include "report/labels.hpp"
#include "report/text/terminal.hpp"
#include "results/run_folder.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"
#include "thresholds/threshold_file.hpp"

namespace umgate {
namespace {

struct CalibrateOptions : CommonOptions {
  fs::path output;
  Tolerance tolerance;
  std::size_t runs = usual_runs;
  Words scenarios;

  void bind(OptionList& list) {
    list.text("output", "FILE", output, "the calibration to write, or to merge into");
    bind_tolerance(list, tolerance);
    list.count("runs", runs, {1, 1000}, "how many fresh runs");
    list.list("scenarios", "LIST", scenarios, "scenarios and labels for fresh runs (default all)",
              ", ");
  }
};

// A second GPU that someone else is using must not keep the first from being calibrated.
void leave_out_busy_pairs(JudgedRun& run, std::vector<const Declaration*>& scenarios) {
  const auto is_paired = [](const Declaration* scenario) {
    return std::ranges::count(scenario->needs, Need::second_gpu) > 0;
  };
  if (std::ranges::all_of(scenarios, is_paired)) return;
  std::erase_if(run.scenarios, [&](const JudgedScenario& judged) {
    const bool busy = judged.verdict == Verdict::inconclusive || !judged.disturbances.empty();
    const Declaration* scenario = find_scenario(catalog(), judged.name);
    if (!busy || is_red(judged.verdict) || scenario == nullptr || !is_paired(scenario))
      return false;
    warn(fmt::format("warning: {} is left out: {}", judged.name,
                     judged.disturbances.empty() ? judged.reason : join(judged.disturbances)));
    std::erase(scenarios, scenario);
    return true;
  });
}

// Stops at the first run that is unfit or measured nothing, since more of them would not help.
// While the runs show a busy host, it goes on for as long as it has patience.
std::vector<JudgedRun> fresh_runs(const CalibrateOptions& options, const Judge& judge) {
  auto scenarios = select_scenarios(options.scenarios);
  if (options.sizes.size() > 1) throw InputError("a calibration holds for one --size");
  const Runner runner(options, judge, {"--calibrating"});
  std::vector<JudgedRun> runs;
  const auto run_once = [&](const std::string& progress) {
    runs.push_back(judge.judge(runner.run(scenarios, open_run(options.results, false), progress)));
    leave_out_busy_pairs(runs.back(), scenarios);
    return !unfit(runs.back()) && runs.back().verdict != Verdict::skipped;
  };
  while (runs.size() < options.runs) {
    if (!run_once(fmt::format("run {} of {} ", runs.size() + 1, options.runs))) return runs;
  }
  Patience patience(options.patience);
  while (!patience.is_spent() && !unsteady_ratios(runs, options.tolerance).empty()) {
    patience.pause("the host is busy, and a calibration made now would be a poor one");
    if (!run_once(fmt::format("run {} ", runs.size() + 1))) break;
    patience.charge();
  }
  return runs;
}

// What the output holds now, if it can be read. Whatever it is, a copy of it is kept.
std::optional<ThresholdFile> read_old(const fs::path& output) {
  if (!fs::is_regular_file(output) || fs::is_empty(output)) return std::nullopt;
  try {
    return read_threshold_file(output);
  } catch (const InputError& failure) {
    warn(std::string("warning: the old file will be replaced, not merged: ") + failure.what());
    return std::nullopt;
  }
}

int refuse(const JudgedRun& run, const Problem& problem, const fs::path& output) {
  warn("not calibrated: " + problem.text);
  if (problem.verdict == Verdict::fail) {
    warn(
        fmt::format("if this machine is healthy all the same, accept that and calibrate again: "
                    "umgate accept '{}' --output '{}' --reason TEXT",
                    run.path.string(), output.string()));
  }
  return exit_code(problem.verdict);
}

void warn_of_weaknesses(const std::vector<JudgedRun>& runs, const ThresholdFile& file,
                        const Tolerance& tolerance) {
  if (file.calibration.value().runs < least_runs) {
    warn(
        fmt::format("warning: with fewer than {} runs the margin is the tolerance alone, which "
                    "may be too tight for this machine",
                    least_runs));
  }
  if (const auto unsteady = unsteady_ratios(runs, tolerance); !unsteady.empty()) {
    warn(
        "warning: the host was busy in most runs, so a small loss will pass; calibrate again when "
        "it is quieter: " +
        join(unsteady));
  }
  if (const auto loose = loose_margins(runs, file.bounds, tolerance); !loose.empty()) {
    warn("warning: " + loose);
  }
}

ThresholdFile onto(const ThresholdFile& old, ThresholdFile fresh,
                   const std::vector<JudgedRun>& runs) {
  if (const auto why = why_unrelated(old, fresh); !why.empty()) {
    warn(fmt::format("warning: {} {}, so it is replaced, not merged", old.path.string(), why));
    return fresh;
  }
  auto [file, notes] = merge_calibration(old, std::move(fresh), runs);
  for (const auto& note : notes) warn("warning: " + note);
  return file;
}

// The bounds that were calibrated on `date`, and how many they are.
std::pair<std::string, std::size_t> margins_text(const ThresholdFile& file,
                                                 const std::string& date) {
  TextTable table({"ratio", ">value", "bounds", ">margin"});
  std::size_t count = 0;
  for (const Bound& bound : file.bounds) {
    if (!bound.is<Calibrated>() || bound.baseline()->date != date) continue;
    table.add({bound.id, number_text(bound.baseline()->centre().ratio), range_text(bound),
               margin_text(bound)});
    ++count;
  }
  return {table.text(), count};
}

int execute_calibrate(const CalibrateOptions& options) {
  // This comes first: it may be the --thresholds folder, and a bad path should not cost a run.
  prepare_calibration_path(options.output);
  const auto old = read_old(options.output);
  const Judge judge = uncalibrated_judge_from(options, old);
  const bool fresh = options.operands.empty();
  const auto runs = fresh ? fresh_runs(options, judge) : judge_operands(judge, options);
  for (const auto& run : runs) {
    refuse_simulated(run);
    if (const auto problem = unfit(run)) return refuse(run, *problem, options.output);
  }
  if (fresh && runs.back().verdict == Verdict::skipped) {
    warn("not calibrated: " + runs.back().reason);
    return exit_code(Verdict::skipped);
  }

  const std::string now = timestamp();
  ThresholdFile file =
      calibrate(runs, options.tolerance, now, old ? old->size : options.sizes.front());
  warn_of_weaknesses(runs, file, options.tolerance);
  if (old) file = onto(*old, std::move(file), runs);
  file.path = options.output;
  if (!has_extension(file.path, ".toml")) warn("warning: in a folder, only .toml files are loaded");
  const std::string advice = write_calibration(file, options);
  const Calibration& calibration = file.calibration.value();
  const auto [margins, count] = margins_text(file, now);
  print(fmt::format("{}{}\n\n{}\nwrote {}: {} from {}\n{}",
                    calibration.simulated ? std::string(simulated_mark) + '\n' : "",
                    inert(machine_text(calibration.facts)), margins, inert(file.path.string()),
                    counted(count, "ratio"), counted(calibration.runs, "run"), advice));
  return 0;
}

}  // namespace

Command calibrate_command() {
  return make_command(
      {"calibrate", "Write tight bounds for this machine, from stored runs or from fresh ones",
       "[RESULT...]", "umgate calibrate --output thresholds/runner-7.toml"},
      execute_calibrate);
}

}  // namespace umgate
