#include "judge/margins.hpp"

#include <algorithm>
#include <array>

namespace umgate {
namespace {

// What sets an arm's pace, which is what decides how steady its time is.
struct Pace {
  double margin;
  double berth;
  double passing_slowdown;
};

constexpr Pace gpu_pace{0.02, 1.10, 1};
constexpr Pace link_pace{default_tolerance, 1.25, 1.6};
// The CPU's own work varies twofold on an unchanged virtual machine.
constexpr Pace cpu_pace{0.10, 2.5, 3};
// A user's arm of no stated part, or an imported entry, may be any of these.
constexpr Pace unknown_pace{0.05, 2.5, 3};

Pace pace_of(const JudgedRatio& ratio, Part part) {
  switch (part) {
    case Part::constant:
    case Part::gpu:
      return gpu_pace;
    case Part::link:
      return link_pace;
    case Part::remote:
    case Part::overlap:
    case Part::migration:
    case Part::placement:
    case Part::peer:
      return ratio.host_scale > 0 ? cpu_pace : link_pace;
    case Part::staging:
    case Part::faults:
    case Part::calls:
    case Part::host:
    case Part::latency:
    case Part::allocation:
      return cpu_pace;
    case Part::other:
      break;
  }
  return unknown_pace;
}

}  // namespace

double least_margin(const JudgedRatio& ratio, const Tolerance& tolerance) {
  if (ratio.host_scale > 0) {
    return std::max(tolerance.least.value_or(link_pace.margin), ratio.host_scale * tolerance.host);
  }
  return tolerance.least.value_or(std::max(pace_of(ratio, ratio.numerator.part).margin,
                                           pace_of(ratio, ratio.denominator.part).margin));
}

bool is_wide(const JudgedRatio& ratio, double margin, const Tolerance& tolerance) {
  // What rounds to the same percentage is no news.
  return margin >= std::max(promised_loss, least_margin(ratio, tolerance)) + 0.005;
}

double berth_of(const JudgedRatio& ratio, Part part) { return pace_of(ratio, part).berth; }

double passing_slowdown(const JudgedRatio& ratio, Part part) {
  return pace_of(ratio, part).passing_slowdown;
}

bool waits_for_host(Part part) {
  constexpr std::array parts = {Part::link,      Part::remote,    Part::staging, Part::overlap,
                                Part::migration, Part::faults,    Part::calls,   Part::host,
                                Part::latency,   Part::allocation};
  return std::ranges::count(parts, part) > 0;
}

}  // namespace umgate
