#pragma once

// Makes sure that each machine's newest run answers for it.

#include <optional>

#include "judge/machines.hpp"

namespace umgate {

/// What is asked of each machine's newest run, beyond its own verdict.
struct Demands {
  bool strict = false;
  /// The greatest age in seconds, at the time `now`.
  std::optional<double> max_age = {};
  std::string now = {};
};

/// The runs of a replaced card lose their verdicts. No run but the newest is failed by a baseline
/// that was calibrated after it, or else calibrating after a gain would turn a history red.
void excuse_the_past(const Machine& machine, std::vector<JudgedRun>& runs);

/// Makes sure that no older run answers for a machine, and excuses the past. What the run before
/// the newest measured, and the newest did not, is named there, and fails if strict. Returns the
/// places of the newest runs that are too old, which become errors.
std::vector<std::size_t> let_newest_answer(const std::vector<Machine>& machines,
                                           std::vector<JudgedRun>& runs, const Demands& demands);

/// Adds a problem that only other runs, or the lack of them, can show.
void add_problem(JudgedRun& run, Problem problem);

}  // namespace umgate
