#include "judge/margins.hpp"

#include <algorithm>

namespace umgate {

const Pace& pace_of(const JudgedRatio& ratio, Part part) {
  static constexpr Pace gpu{0.02, 1.10, 1, true};
  static constexpr Pace link{default_tolerance, 1.25, 1.6, true};
  // Copies in both directions at once press on the host's memory, which neighbours share. They slow
  // by up to a tenth for minutes while a single copy does not move. Lost overlap costs far more.
  static constexpr Pace both_ways{0.10, link.together, link.passing, link.never_stalls};
  // The CPU's own work varies twofold on an unchanged virtual machine.
  static constexpr Pace cpu{0.10, 2.5, 3, false};
  // A user's arm of no stated part, or an imported entry, may be any of these.
  static constexpr Pace any{0.05, 2.5, 3, false};
  switch (part) {
    case Part::constant:
    case Part::gpu:
      return gpu;
    case Part::link:
      return link;
    case Part::overlap:
      return ratio.host_scale > 0 ? cpu : both_ways;
    case Part::remote:
    case Part::migration:
    case Part::placement:
    case Part::peer:
      return ratio.host_scale > 0 ? cpu : link;
    case Part::other:
      return any;
    default:
      return cpu;
  }
}

double least_margin(const JudgedRatio& ratio, const Tolerance& tolerance) {
  if (ratio.host_scale > 0) {
    return std::max(tolerance.least.value_or(default_tolerance), ratio.host_scale * tolerance.host);
  }
  return tolerance.least.value_or(std::max(pace_of(ratio, ratio.numerator.part).margin,
                                           pace_of(ratio, ratio.denominator.part).margin));
}

bool is_wide(const JudgedRatio& ratio, double margin, const Tolerance& tolerance) {
  constexpr double promised_loss = 0.10;
  // What rounds to the same percentage is no news.
  return margin >= std::max(promised_loss, least_margin(ratio, tolerance)) + 0.005;
}

}  // namespace umgate
