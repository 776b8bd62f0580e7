#pragma once

// Where each process stands against one bound.

#include <optional>
#include <vector>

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
  /// From the best to the worst.
  enum Kind {
    /// Outside a calibrated range only because an arm got faster.
    gain,
    inside,
    /// It shows neither a miss nor that there is none.
    undecided,
    /// Not inside, while the GPU or the host was visibly busy with other work.
    disturbed,
    /// A miss of a kind and size that other work on the host can cause for a while.
    passing_miss,
    /// A miss that no waiting would mend.
    lasting_miss,
  };
  Kind kind = inside;
  std::optional<Loss> loss = {};

  [[nodiscard]] bool good() const { return kind <= inside; }
};

/// One standing for each of `processes`, which measured `ratio` in this order. `bound` is no
/// waiver.
std::vector<Standing> standings_of(const JudgedRatio& ratio,
                                   const std::vector<Measurement>& processes, const Bound& bound,
                                   Circumstances circumstances);

/// The loss that `bound` would still have passed, as a fraction: what it allows over the best level
/// on record, in the calibration or in `processes`.
double could_miss(const std::vector<Measurement>& processes, const Bound& bound);

/// The latency of the host's memory over the calibrated one, if both are known and it has grown by
/// more than it wanders on a quiet host.
std::optional<double> host_slowdown(const Measurement& seen, const Bound& bound);

}  // namespace umgate
