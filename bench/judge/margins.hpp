#pragma once

// How far each kind of work may move on a healthy machine. docs/accuracy.md has the evidence.

#include <cstddef>
#include <optional>

#include "judge/judged_run.hpp"

namespace umgate {

/// The least margins that the user asked for, as fractions.
struct Tolerance {
  /// For every ratio. Without it, each has the margin that suits its arms.
  std::optional<double> least;
  /// For ratios that follow the speed of the host's CPU.
  double host = 0.15;
  /// In a comparison, a row that could pass with this loss is inconclusive.
  std::optional<double> must_catch = {};
};

/// The margin of a ratio whose arms are paced by the link.
inline constexpr double default_tolerance = 0.03;

/// The share of an arm's samples that show what the machine can still reach.
inline constexpr double fast_share = 0.1;

/// A sample that takes this many times as long as the fast tenth is a stall.
inline constexpr double stall_factor = 2;

/// Stalls in a tenth of the samples hardly ever hide among this many.
inline constexpr std::size_t rounds_that_show_stalls = 50;

/// What sets an arm's pace, which is what decides how steady its time is.
struct Pace {
  /// The least margin, as a fraction.
  double margin;
  /// The factor by which the arm may slow while its ratio holds.
  double together;
  /// The greatest factor by which other work on the host has been seen to slow such an arm, with
  /// some room to spare. It is 1 for an arm that does not depend on the host.
  double passing;
  /// Whether stalls are rare on a healthy machine. They are not where the CPU sets the pace.
  bool never_stalls;
};

const Pace& pace_of(const JudgedRatio& ratio, Part part);

/// The least margin of a calibrated bound on this ratio, as a fraction.
double least_margin(const JudgedRatio& ratio, const Tolerance& tolerance);

/// Whether a margin, given as a fraction, lets through a loss that people calibrate to catch.
bool is_wide(const JudgedRatio& ratio, double margin, const Tolerance& tolerance = {});

}  // namespace umgate
