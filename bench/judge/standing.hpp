#pragma once

// Where one measurement stands against one bound.

#include <optional>

#include "judge/judged_run.hpp"

namespace umgate {

/// How the machine compares with the one that a bound was calibrated on.
struct Circumstances {
  /// Whether the kernel, its pages, the IOMMU and the NUMA binding are as they were. If they are
  /// not, slower host memory may be the very regression that the gate is there to catch.
  bool same_host = false;
  /// False if the link ran at another generation or width, which no waiting would mend.
  bool same_link = true;
};

Circumstances circumstances_of(const Facts& calibrated, const Facts& now);

struct Standing {
  enum Kind {
    inside,
    /// Outside a calibrated range only because an arm got faster.
    gain,
    above,
    below,
    /// The interval crosses the bound.
    undecided,
    /// Not inside, while something else used or slowed the GPU.
    disturbed,
    /// A loss no greater than that of the host's own memory, in which no driver has a part.
    busy_host,
  };
  Kind kind = inside;
  std::optional<Loss> loss = {};
  /// Whether the loss is of a kind and size that other work on the host can cause for a while.
  bool may_pass = false;

  [[nodiscard]] bool good() const { return kind == inside || kind == gain; }
  [[nodiscard]] bool missed() const { return kind == above || kind == below; }
};

/// Whether a measurement comes within the margin of the calibration's best run, where the best is
/// the one furthest from `miss`.
bool matches_best_run(const Measurement& seen, const Bound& bound, const Standing& miss);

/// `ratio` says what kind of ratio was measured. `bound` is no waiver.
Standing standing_of(const JudgedRatio& ratio, const Measurement& seen, const Bound& bound,
                     Circumstances circumstances);

/// The latency of the host's memory over the calibrated one, if both are known and it has grown by
/// more than it wanders on a quiet host.
std::optional<double> host_slowdown(const Measurement& seen, const Bound& bound);

}  // namespace umgate
