#pragma once

// What a new driver did to the part of a fleet that has it. This changes no verdict.

#include "judge/judged_run.hpp"

namespace umgate {

/// Something that is true of some of the machines in a cohort.
struct Effect {
  enum Kind {
    /// Slower than their calibrations or, where they have none, than the oldest driver's machines.
    slower,
    /// Red or inconclusive, with no slowdown to show for it.
    not_passing,
    /// They passed, and are no slower than their calibrations or the oldest driver's machines.
    unchanged,
    /// They passed fixed limits, and there is nothing closer to hold them against.
    uncalibrated,
    unjudged,
  };
  Kind kind = unchanged;
  /// Places in the fleet's runs.
  std::vector<std::size_t> machines = {};
  /// For a slowdown: the likely cause, and the median of the factors by which it took longer.
  Part part = Part::other;
  double factor = 1;
  /// The driver whose machines stood in for a calibration. Empty if none did.
  std::string against = {};
};

/// The machines that have one model of GPU and one driver.
struct Cohort {
  std::string driver;
  std::vector<std::size_t> machines = {};
  /// Every machine is in at least one. A machine with several causes has a slowdown for each.
  std::vector<Effect> effects = {};
};

/// The cohorts of one model of GPU, with the newest driver first.
using Rollout = std::vector<Cohort>;

/// One for each model of GPU in `runs`, which hold one run a machine. Empty unless the fleet has
/// several drivers, or some machine's driver is not the one that it was calibrated on.
std::vector<Rollout> judge_rollout(const std::vector<JudgedRun>& runs);

}  // namespace umgate
