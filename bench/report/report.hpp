#pragma once

// What a report is about, whatever its format.

#include <string>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

/// One ratio in which a machine stands apart.
struct Deviation {
  std::string title;
  double value = 0;
  /// The median of the machines with this GPU, or the other's value where there are only two.
  double peers = 0;
};

/// A machine that differs from its peers, or two that differ from each other.
struct Difference {
  /// Places in `Report::runs`.
  std::vector<std::size_t> machines;
  /// The greatest first.
  std::vector<Deviation> ratios;
  std::string text;
};

struct Report {
  enum class Kind { run, history, fleet };
  Kind kind = Kind::run;
  /// A history's, the oldest first; or each GPU's newest, by label. Empty only in a fleet.
  std::vector<JudgedRun> runs;
  /// A name for each run: its machine in a fleet, and otherwise its date.
  std::vector<std::string> labels;
  /// Expected machines that sent nothing.
  std::vector<std::string> silent;
  std::vector<Difference> differences;
  /// The worst of the runs, and an error where a machine is silent. Differences do not count.
  Verdict verdict = Verdict::not_measured;
  bool simulated = false;
};

std::string_view name_of(Report::Kind kind);

/// Runs of several machines make a fleet even without `fleet`, and so does any name in `expected`.
Report make_report(std::vector<JudgedRun> runs, bool fleet = false,
                   const std::vector<std::string>& expected = {});

/// The machine, or what the fleet is made of.
std::string subject_text(const Report& report);

/// "machines: 1 fail, 3 pass, 1 sent nothing", or the like for runs or ratios.
std::string tally_text(const Report& report);

/// What a run must not be silent about: its problems, or else that it judged nothing.
std::vector<Problem> concerns(const JudgedRun& run);

/// "node7: sent nothing ...", as an error.
Problem silence_of(const std::string& machine);

}  // namespace umgate
