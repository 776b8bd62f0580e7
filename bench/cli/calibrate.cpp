#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/runner.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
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
    list.text("output", "FILE", output, "the threshold file to write");
    bind_tolerance(list, tolerance);
    list.count("runs", runs, {1, 1000}, "how many fresh runs");
    list.list("scenarios", "LIST", scenarios, "scenarios and labels for fresh runs (default all)",
              ", ");
  }
};

// Stops at the first run that is unfit or measured nothing: more of them would not help.
std::vector<JudgedRun> fresh_runs(const CalibrateOptions& options, const Judge& judge) {
  const std::size_t count = options.runs;
  const auto scenarios = select_scenarios(options.scenarios);
  if (options.sizes.size() > 1) throw InputError("a calibration holds for one --size");
  const Runner runner(options, judge, {"--calibrating"});
  std::vector<JudgedRun> runs;
  do {
    const fs::path folder = open_run(options.results, false);
    const auto progress = fmt::format("run {} of {} ", runs.size() + 1, count);
    runs.push_back(judge.judge(runner.run(scenarios, folder, progress)));
  } while (runs.size() < count && !unfit(runs.back()) && runs.back().verdict != Verdict::skipped);
  return runs;
}

// A copy, so that there is no moment without a calibration. Only .toml files are loaded.
fs::path keep_old(const fs::path& output) {
  if (!fs::is_regular_file(output)) return {};
  fs::path kept = output.string() + ".old";
  for (int number = 2; fs::exists(kept); ++number) {
    kept = fmt::format("{}.old{}", output.string(), number);
  }
  replace_file(kept, read_file(output, 64U << 20U));
  return kept;
}

std::string margins_text(const ThresholdFile& file) {
  TextTable table({"ratio", ">value", "bounds", ">margin"});
  for (const Bound& bound : file.bounds) {
    table.add({bound.id, number_text(bound.baseline()->centre().ratio), range_text(bound),
               margin_text(bound)});
  }
  return table.text();
}

int execute_calibrate(const CalibrateOptions& options) {
  const fs::path& output = options.output;
  if (output.empty()) throw InputError("give --output FILE, such as thresholds/this-machine.toml");
  if (fs::is_directory(output))
    throw InputError(output.string() + ": --output needs a file's name");
  if (has_extension(output, ".json"))
    throw InputError(output.string() +
                     ": --output names a result file; a calibration is a .toml file");
  // Before measuring: it may be the --thresholds folder, and a bad path should not cost a run.
  fs::create_directories(fs::absolute(output).parent_path());
  const Tolerance& tolerance = options.tolerance;
  const Judge judge = uncalibrated_judge_from(options);
  const bool fresh = options.operands.empty();
  auto runs = fresh ? fresh_runs(options, judge) : judge_operands(judge, options);
  for (const auto& run : runs) {
    if (run.simulated && !platform::simulated()) {
      throw InputError(run.path.string() + ": is simulated, and so calibrates no GPU");
    }
    if (const auto refusal = unfit(run)) {
      warn("not calibrated: " + refusal->text);
      return exit_code(refusal->verdict);
    }
  }
  if (fresh && runs.back().verdict == Verdict::skipped) {
    warn("not calibrated: " + runs.back().reason);
    return exit_code(Verdict::skipped);
  }

  const ThresholdFile file = calibrate(runs, tolerance, timestamp());
  const Calibration& calibration = file.calibration.value();
  if (calibration.runs < least_runs) {
    warn(
        fmt::format("warning: with fewer than {} runs the margin is the tolerance alone, which "
                    "may be too tight for this machine",
                    least_runs));
  }
  if (const auto loose = loose_margins(runs, file.bounds, tolerance); !loose.empty()) {
    warn("warning: " + loose);
  }
  if (!has_extension(output, ".toml")) warn("warning: in a folder, only .toml files are loaded");
  const fs::path kept = keep_old(output);
  replace_file(output, calibration_text(file));
  print(fmt::format("{}{}\n\n{}\n{}wrote {}: {} from {}\n",
                    calibration.simulated ? std::string(simulated_mark) + '\n' : "",
                    inert(machine_text(calibration.facts)), margins_text(file),
                    kept.empty() ? "" : "kept the old file as " + inert(kept.string()) + '\n',
                    inert(output.string()), counted(file.bounds.size(), "ratio"),
                    counted(calibration.runs, "run")));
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
