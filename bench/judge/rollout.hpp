#pragma once

// What a new driver did to the part of a fleet that has it. This changes no verdict.

#include <map>

#include "judge/history.hpp"

namespace umgate {

/// Something that is true of some of the machines in a cohort.
struct Effect {
  enum Kind {
    /// Slower than their own runs on the driver before. Without those, they are held against their
    /// calibrations, or else against the oldest driver's machines.
    slower,
    /// Red or inconclusive, with no slowdown to show for it.
    not_passing,
    /// They passed, and are no slower with this driver.
    unchanged,
    /// They passed fixed limits, and there is nothing closer to hold them against.
    uncalibrated,
    unjudged,
    /// They failed for a slowdown that did not come with this driver.
    slower_otherwise,
    /// They pass by an acceptance, and no slowdown can be dated.
    accepted,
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

/// The factors by which the arms of each part took longer.
using Slowdowns = std::map<Part, std::vector<double>>;

/// What a machine lost when it got its present driver, against its own last runs on the one before.
/// Nothing if it has no such runs. `runs` are in order of date.
std::optional<Slowdowns> lost_with_driver(RunList runs, const History& history,
                                          const Tolerance& tolerance);

/// One for each model of GPU in `runs`, which hold one run a machine. Empty unless the fleet has
/// several drivers, or some machine's is not the one that it was calibrated on, or slowed it.
std::vector<Rollout> judge_rollout(const std::vector<JudgedRun>& runs,
                                   const std::vector<std::optional<Slowdowns>>& own_losses);

}  // namespace umgate
