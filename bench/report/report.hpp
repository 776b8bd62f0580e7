#pragma once

// What a report is about, and how it is to be shown, whatever its format.

#include <optional>
#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "judge/outliers.hpp"
#include "judge/rollout.hpp"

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
  /// For a history's comparison.
  Tolerance tolerance = {};
  bool strict = false;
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

  /// Of a history.
  std::optional<Comparison> change;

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
