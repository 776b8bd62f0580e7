#pragma once

// Tells machines apart, and makes sure that each one's newest run answers for it.

#include <optional>

#include "judge/series.hpp"

namespace umgate {

/// One GPU, with the cards that it replaced; or a pool.
struct Machine {
  /// With the start of the GPU's UUID where several have one name.
  std::string name;
  /// Places among all the runs, in order of date.
  std::vector<std::size_t> places;
  /// How many of them, at the start, came before its present card was last put in.
  std::size_t removed = 0;
  /// The name by which it was expected, if any.
  std::string expected = {};

  [[nodiscard]] RunList runs_in(const std::vector<JudgedRun>& all) const;
};

/// One for each GPU, in order of name. An expected name is a pool's, a folder's or a host's.
std::vector<Machine> machines_of(const std::vector<JudgedRun>& runs,
                                 const std::vector<std::string>& expected = {});

/// The same, but if all runs are of one pool of like machines with one GPU each, that is one.
std::vector<Machine> histories_of(const std::vector<JudgedRun>& runs);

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
