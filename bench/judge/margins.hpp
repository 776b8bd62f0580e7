#pragma once

// How far each kind of work may move on a healthy machine. docs/accuracy.md has the evidence.

#include <optional>

#include "judge/judged_run.hpp"

namespace umgate {

/// The least margins that the user asked for, as fractions.
struct Tolerance {
  /// For every ratio. Without it, each has the margin that suits its arms.
  std::optional<double> least;
  /// For ratios that follow the speed of the host's CPU.
  double host = 0.15;
};

/// The margin of a ratio whose arms are paced by the link.
inline constexpr double default_tolerance = 0.03;

/// The loss that people calibrate in order to catch.
inline constexpr double promised_loss = 0.10;

/// The share of an arm's samples that show what the machine can still reach.
inline constexpr double fast_share = 0.1;

/// The median may move by this factor more than the fast tenth may. A neighbour on the host slows
/// most samples by some percent all the time, but a real loss in most samples must still show.
inline constexpr double median_allowance = 1.15;

/// The least margin of a calibrated bound on this ratio, as a fraction.
double least_margin(const JudgedRatio& ratio, const Tolerance& tolerance);

/// Whether a margin, given as a fraction, lets through a loss that people calibrate to catch.
bool is_wide(const JudgedRatio& ratio, double margin, const Tolerance& tolerance = {});

/// The factor by which one of the ratio's arms may slow even though the ratio holds.
double berth_of(const JudgedRatio& ratio, Part part);

/// The greatest factor by which other work on the host has been seen to slow such an arm, with some
/// room to spare. It is 1 for an arm that does not depend on the host.
double passing_slowdown(const JudgedRatio& ratio, Part part);

/// Whether work of this part surely waits for the host's memory.
bool waits_for_host(Part part);

}  // namespace umgate
