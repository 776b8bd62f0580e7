#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include <umgate/error.hpp>

#include "cli/calibration_file.hpp"
#include "cli/calibration_runs.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
#include "judge/calibration_update.hpp"
#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "report/text/terminal.hpp"
#include "results/run_finder.hpp"
#include "results/run_folder.hpp"
#include "runner/patience.hpp"
#include "runner/runner.hpp"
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
    list.text("output", "FILE|DIR", output,
              "the calibration to write or merge into, or a folder with one for each GPU");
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

// Replacing the file instead would take their bounds from the runs that it judges now.
void refuse_unrelated(const ThresholdFile& old, const ThresholdFile& fresh) {
  std::string why = why_unrelated(old, fresh);
  if (why.empty() && key_of(old) != key_of(fresh)) {
    why = key_of(old).first.empty() ? "is of every GPU of its model"
                                    : "is of one GPU, and --machine makes a pool's";
  }
  if (why.empty()) return;
  throw InputError(fmt::format("{}: {}; name another file, or remove this one to start anew",
                               old.path.string(), why));
}

ThresholdFile calibration_of(const std::vector<JudgedRun>& runs, const CalibrateOptions& options,
                             const std::optional<ThresholdFile>& old) {
  ThresholdFile fresh =
      calibrate(runs, options.tolerance, timestamp(), old ? old->size : options.sizes.front());
  if (old) refuse_unrelated(*old, fresh);
  return fresh;
}

// Stops at the first run that is unfit or measured nothing, since more of them would not help.
// While the runs show a busy host, or a drift that may be one, it goes on until its patience ends.
std::vector<JudgedRun> fresh_runs(const CalibrateOptions& options, const Judge& judge,
                                  const CalibrationFiles& files) {
  auto scenarios = select_scenarios(options.scenarios);
  if (options.sizes.size() > 1) throw InputError("a calibration holds for one --size");
  const Runner runner(options, judge, {"--calibrating"});
  std::vector<JudgedRun> runs;
  const auto run_once = [&](const std::string& progress) {
    runs.push_back(judge.judge(runner.run(scenarios, open_run(options.results, false), progress)));
    leave_out_busy_pairs(runs.back(), scenarios);
    return !unfit(runs.back()) && runs.back().verdict != Verdict::skipped;
  };
  const auto has_drifted = [&] {
    const auto old = files.at(files.path_for(runs.front()));
    const ThresholdFile fresh = calibration_of(runs, options, old);
    return old && !merge_calibration(*old, fresh, runs).losses.empty();
  };
  while (runs.size() < options.runs) {
    if (!run_once(fmt::format("run {} of {} ", runs.size() + 1, options.runs))) return runs;
    // The first run shows which GPU this is. A wrong file should not cost the others.
    if (runs.size() == 1) calibration_of(runs, options, files.at(files.path_for(runs.front())));
  }
  Patience patience(options.patience);
  for (std::size_t number = runs.size() + 1; !patience.is_spent(); ++number) {
    const bool drifted = has_drifted();
    if (!drifted && unsteady_ratios(runs, options.tolerance).empty()) break;
    patience.pause(drifted ? "the machine is slower than it was first calibrated"
                           : "the host is busy, and a calibration made now would be a poor one");
    if (!run_once(fmt::format("run {} ", number))) break;
    // Otherwise a long spell would outnumber the good runs that follow it.
    if (drifted) runs.erase(runs.begin());
    patience.charge();
  }
  return runs;
}

void advise_accepting(const JudgedRun& run, const Words& ratios, const fs::path& output) {
  std::string words = shell_word(run.path.string());
  for (const auto& ratio : ratios) words += " " + shell_word(ratio);
  warn(
      fmt::format("if this machine is healthy all the same, accept that and calibrate again: "
                  "umgate accept {} --output {} --reason TEXT",
                  words, shell_word(output.string())));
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

// The bounds that were just calibrated, beside what they were, and how many they are.
std::pair<std::string, std::size_t> margins_text(const ThresholdFile& file,
                                                 const std::optional<ThresholdFile>& old) {
  TextTable table(old ? Words{"ratio", ">first", ">was", ">value", ">drift", "bounds", ">margin"}
                      : Words{"ratio", ">value", "bounds", ">margin"});
  std::size_t count = 0;
  for (const Bound& bound : file.bounds) {
    const auto* now = std::get_if<Calibrated>(&bound.kind);
    if (now == nullptr || now->baseline.date != file.calibration.value().date) continue;
    const double value = now->baseline.centre().ratio;
    Words cells = {bound.id,          "-", "-", number_text(value), "-", range_text(bound),
                   margin_text(bound)};
    if (now->first) {
      const double first = now->first->baseline.centre().ratio;
      cells[1] = number_text(first);
      cells[4] = fmt::format("{:+.1f}%", 100 * (value / first - 1));
    }
    for (const Bound& was : old ? old->bounds : std::vector<Bound>()) {
      if (was.id == bound.id && was.is<Calibrated>())
        cells[2] = number_text(was.baseline()->centre().ratio);
    }
    table.add(old ? cells : Words{cells[0], cells[3], cells[5], cells[6]});
    ++count;
  }
  return {table.text(), count};
}

// Ends the change of a file before anything is written.
class Drifted : public Error {
 public:
  using Error::Error;
};

// Shows the new bounds, and returns the file with them in it.
ThresholdFile calibrated_onto(const std::optional<ThresholdFile>& old,
                              const std::vector<JudgedRun>& runs, const CalibrateOptions& options,
                              std::string& summary) {
  ThresholdFile fresh = calibration_of(runs, options, old);
  warn_of_weaknesses(runs, fresh, options.tolerance);
  auto [file, notes, losses] =
      old ? merge_calibration(*old, fresh, runs) : UpdatedCalibration{fresh};
  const Calibration& calibration = file.calibration.value();
  const auto [margins, count] = margins_text(file, old);
  print(fmt::format("{}{}\n\n{}\n", calibration.simulated ? std::string(simulated_mark) + '\n' : "",
                    inert(machine_text(calibration.facts)), margins));
  if (!losses.empty()) {
    Words ratios;
    for (const Problem& loss : losses) {
      warn("not calibrated: " + loss.text);
      ratios.push_back(loss.ratio);
    }
    warn("if the host was busy, calibrate when it is quieter");
    advise_accepting(std::ranges::max(runs, {}, &JudgedRun::date), ratios, old.value().path);
    throw Drifted(old.value().path.string());
  }
  for (const auto& note : notes) warn("warning: " + note);
  summary = counted(count, "ratio") + " from " + counted(calibration.runs, "run");
  return file;
}

Verdict calibrate_into(CalibrationFiles& files, const fs::path& path,
                       const std::vector<JudgedRun>& runs, const CalibrateOptions& options) {
  for (const auto& run : runs) {
    refuse_simulated(run);
    const auto problem = unfit(run);
    if (!problem) continue;
    warn("not calibrated: " + problem->text);
    if (problem->verdict == Verdict::fail) advise_accepting(run, {}, path);
    return problem->verdict;
  }
  if (options.operands.empty() && runs.back().verdict == Verdict::skipped) {
    warn("not calibrated: " + runs.back().reason);
    return Verdict::skipped;
  }
  if (!has_extension(path, ".toml")) warn("warning: in a folder, only .toml files are loaded");
  std::string summary;
  try {
    const std::string copy = files.change(path, CalibrationFiles::Copy::kept, [&](auto& old) {
      return calibrated_onto(old, runs, options, summary);
    });
    print(fmt::format("wrote {}: {}\n{}", inert(path.string()), summary, copy));
  } catch (const Drifted&) {
    return Verdict::fail;
  }
  return Verdict::pass;
}

using RunsByFile = std::map<fs::path, std::vector<JudgedRun>>;

// A history gives only its green runs, whose table would show no drift on a machine that is red.
void warn_of_red_newest(const RunsByFile& by_file, const CalibrationFiles& files) {
  const Judge judge = files.judge();
  for (const auto& [path, runs] : by_file) {
    if (!files.at(path)) continue;
    for_each_run(
        {std::ranges::max_element(runs, {}, &JudgedRun::date)->path},
        [&](const std::string& entry) { return judge.uses_entry(entry); },
        [&](const Run& run) {
          const Words failed = failures_of(judge.judge(run));
          if (failed.empty()) return;
          warn(
              fmt::format("warning: the newest run, {}, fails in {}; calibrating from a history "
                          "does not accept that loss, and its drift may not show it",
                          run.path.string(), join(failed)));
        });
  }
}

RunsByFile stored_runs_by_file(const CalibrateOptions& options, const Judge& judge,
                               const CalibrationFiles& files) {
  auto runs = judge_operands(judge, options);
  // Runs that were named one by one are all taken, or refused.
  const bool is_history = runs.size() > options.operands.size();
  if (is_history) files.make_room_for(runs);
  const bool by_gpu = is_history && files.is_folder();
  RunsByFile by_file;
  for (const auto& run : by_gpu ? present_runs(runs) : runs) {
    by_file.try_emplace(files.path_for(run));
  }
  std::size_t removed = 0;
  for (auto& run : runs) {
    const auto group = by_file.find(files.path_for(run));
    if (group == by_file.end()) {
      ++removed;
    } else {
      group->second.push_back(std::move(run));
    }
  }
  if (removed > 0) warn("left out " + counted(removed, "run") + ": of no GPU that is still in use");
  if (!is_history) return by_file;
  warn_of_red_newest(by_file, files);
  for (auto& [path, group] : by_file)
    group = calibrating_runs(std::move(group), path, files.at(path));
  return by_file;
}

int execute_calibrate(const CalibrateOptions& options) {
  // This comes first: it may be the --thresholds folder, and a bad path should not cost a run.
  CalibrationFiles files(options.output, options);
  const Judge judge = uncalibrated_judge_from(options, files.calibrations());
  RunsByFile by_file;
  if (options.operands.empty()) {
    const auto runs = fresh_runs(options, judge, files);
    by_file[files.path_for(runs.front())] = runs;
  } else {
    by_file = stored_runs_by_file(options, judge, files);
  }
  Verdict verdict = Verdict::not_measured;
  for (const auto& [path, runs] : by_file) {
    verdict = combined(verdict, calibrate_into(files, path, runs, options));
  }
  print(files.advice());
  return exit_code(verdict);
}

}  // namespace

Command calibrate_command() {
  return make_command(
      {"calibrate", "Write tight bounds for this machine, from stored runs or from fresh ones",
       "[RESULT...]", "umgate calibrate --output thresholds/runner-7.toml"},
      execute_calibrate);
}

}  // namespace umgate
