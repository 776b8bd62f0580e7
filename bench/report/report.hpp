#pragma once

// What a report is about, and how it is to be shown, whatever its format.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "judge/fleet.hpp"
#include "judge/outliers.hpp"
#include "judge/rollout.hpp"
#include "judge/trend.hpp"

namespace umgate {

/// How the reader wants to see it.
struct View {
  /// Everything, on lines of any length. Otherwise the answer, on one screen.
  bool verbose = false;
  bool colour = false;
  /// The program's name in the commands that are suggested.
  std::string program = "umgate";
};

/// The options that decide what a report says.
struct ReportRequest {
  /// Runs of several machines make a fleet even without this, and so does any expected name.
  bool fleet = false;
  std::vector<std::string> expected = {};
  /// For what is held against earlier runs.
  Tolerance tolerance = {};
  Demands demands = {};
  /// Gives a history's runs the verdicts that they got when they were made.
  std::function<void(std::vector<JudgedRun>&)> restore = {};
};

/// What a report knows of a machine beyond its newest run.
struct MachineLife {
  History history;
  /// The date of its present card's first run, if that replaced another.
  std::string new_card = {};
  /// Whether its newest run is older than --max-age.
  bool too_old = false;
  /// The date of the nearest calibration that applies to that run, and its age in days.
  std::string calibrated = {};
  std::optional<double> calibration_age = {};
};

/// The judge's conclusions about some runs, gathered for the printers.
struct Report {
  enum class Kind { run, history, fleet };
  Kind kind = Kind::run;
  /// A history's runs with the oldest first, or each GPU's newest. Only a fleet can have none.
  std::vector<JudgedRun> runs;
  /// A name for each run: its machine's in a fleet, and otherwise its date.
  std::vector<std::string> labels;
  Verdict verdict = Verdict::not_measured;
  bool simulated = false;
  bool strict = false;

  /// One for each machine of a fleet, or else one.
  std::vector<MachineLife> lives;
  /// One for each model of GPU that has a machine with several runs.
  std::vector<Trend> trends;

  /// Of a history.
  std::optional<Comparison> change;
  /// The newest run by today's thresholds, if it fares worse by them than when it was made.
  std::optional<JudgedRun> worse_today;

  /// Of a fleet.
  std::vector<std::string> silent;
  std::vector<Difference> differences;
  std::vector<Rollout> rollouts;

  /// The place of the first run that describes the present: a history's newest, or else the first.
  [[nodiscard]] std::size_t first_current() const {
    return kind == Kind::history ? runs.size() - 1 : 0;
  }
};

std::string_view name_of(Report::Kind kind);

/// The name of the machine that made one of the report's runs. It is empty if the run gives none.
std::string machine_name_of(const Report& report, std::size_t run);

Report make_report(std::vector<JudgedRun> runs, const ReportRequest& request = {});

}  // namespace umgate
