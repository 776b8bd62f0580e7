#include "judge/standing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "judge/margins.hpp"

namespace umgate {
namespace {

// The median may move by this factor more than the fast tenth may. A neighbour on the host slows
// most samples by some percent all the time, but a real loss in most samples must still show.
constexpr double median_allowance = 1.10;

// An arm's share of stalls may grow by 3 points, by one stall, or by what chance explains. Chance
// matters only for an arm that stalled often to begin with.
bool stalls_more(const JudgedArm& arm, double usual) {
  const auto samples = static_cast<double>(arm.seconds.samples);
  const double chance = 2 * std::sqrt(usual * (1 - usual) * samples);
  return std::round(arm.stalls * samples) - usual * samples >
         std::max({0.03 * samples, 1.0, chance});
}

// One level of a process beside the calibrated one, and how far it may move.
struct Reading {
  Loss::Sign sign;
  Level was;
  Level now;
  // The ratio, with what noise leaves open. It is a point unless the bound has no fast tenth.
  Interval span;
  Range range;
  double allowance = 1;
};

// The first is the level that the bound's range is for.
std::vector<Reading> readings_of(const Measurement& seen, const Bound& bound) {
  const Baseline& baseline = *bound.baseline();
  const Level median = seen.median();
  const double margin = margin_factor(bound);
  if (!baseline.fast || !seen.fast) {
    return {{Loss::level, baseline.median, median, seen.estimate.span(),
             baseline.fast ? range_around(baseline.median.ratio, margin) : bound.range()}};
  }
  return {{Loss::level,
           *baseline.fast,
           *seen.fast,
           {seen.fast->ratio, seen.fast->ratio},
           bound.range()},
          {Loss::median,
           baseline.median,
           median,
           {median.ratio, median.ratio},
           range_around(baseline.median.ratio, margin * median_allowance),
           median_allowance}};
}

// A floor is computed and not timed, so one that has changed has lost nothing.
Loss change_of(const Measurement& seen, const Reading& reading, bool numerator) {
  const double was = numerator ? reading.was.numerator : reading.was.denominator;
  const double now = numerator ? reading.now.numerator : reading.now.denominator;
  return {numerator, was, seen.arm(numerator).part == Part::constant ? was : now, false,
          reading.sign};
}

Standing::Kind against_limit(const Range& range, Interval span) {
  if (range.above(span.low) || range.below(span.high)) return Standing::lasting_miss;
  return range.holds(span.low) && range.holds(span.high) ? Standing::inside : Standing::undecided;
}

// Holds the processes of one ratio against its baseline, in their order.
class BaselineCheck {
 public:
  BaselineCheck(const JudgedRatio& ratio, const Bound& bound, Circumstances circumstances)
      : ratio_(&ratio), bound_(&bound), circumstances_(circumstances) {}

  // The worst that any level of either arm shows.
  Standing next(const Measurement& seen) {
    standing_ = {};
    const auto readings = readings_of(seen, *bound_);
    for (const Reading& reading : readings) {
      for (const bool numerator : {true, false}) check_ratio(seen, reading, numerator);
      // The denominator is the lower link of the chain, so a shared loss is put down to it.
      for (const bool numerator : {false, true}) check_arm(seen, reading, numerator);
    }
    const Reading& first = readings.front();
    for (const bool numerator : {true, false}) check_stalls(seen, first, numerator);
    const double best =
        std::min(change_of(seen, first, true).factor(), change_of(seen, first, false).factor());
    if (standing_.good() && !first.range.holds(first.now.ratio) &&
        best * margin_factor(*bound_) < 1) {
      standing_.kind = Standing::gain;
    }
    return standing_;
  }

 private:
  // An arm misses if it is slower than the margin allows, and has moved the ratio out of its range.
  void check_ratio(const Measurement& seen, const Reading& reading, bool numerator) {
    const Loss change = change_of(seen, reading, numerator);
    const double margin = margin_factor(*bound_) * reading.allowance;
    const auto& [low, high] = reading.span;
    const bool surely = numerator ? reading.range.above(low) : reading.range.below(high);
    const bool perhaps = numerator ? reading.range.above(high) : reading.range.below(low);
    const double slowest = low < high ? seen.arm(numerator).seconds.span().high : change.seconds;
    double& excuse = excuses_.at(reading.sign).at(numerator ? 0 : 1);
    if (surely && change.factor() > margin) {
      excuse = std::min(excuse, std::max(1.0, change_of(seen, reading, !numerator).factor()));
      add_miss(seen, change);
    } else if ((perhaps && slowest > change.calibrated_seconds * margin) ||
               change.factor() > margin * excuse) {
      standing_.kind = std::max(standing_.kind, Standing::undecided);
    }
  }

  // Both arms may slow together, but only so far.
  void check_arm(const Measurement& seen, const Reading& reading, bool numerator) {
    const Baseline& baseline = *bound_->baseline();
    Loss change = change_of(seen, reading, numerator);
    change.shared = true;
    const double together =
        std::max({pace(seen, numerator).together, margin_factor(*bound_),
                  numerator ? baseline.numerator_spread : baseline.denominator_spread});
    if (change.factor() > together * reading.allowance) add_miss(seen, change);
  }

  void check_stalls(const Measurement& seen, const Reading& reading, bool numerator) {
    const auto& usual = bound_->baseline()->stalls;
    if (!usual || !pace(seen, numerator).never_stalls || !stalls_more(seen.arm(numerator), *usual))
      return;
    Loss change = change_of(seen, reading, numerator);
    change.sign = Loss::stalls;
    add(Standing::passing_miss, change);
  }

  // Work that waits for memory is taken to slow by no more than the memory did, so that a busy host
  // excuses no larger loss.
  void add_miss(const Measurement& seen, const Loss& loss) {
    const double passing = circumstances_.same_link ? pace(seen, loss.numerator).passing : 1;
    const double host = circumstances_.same_host ? host_slowdown(seen, *bound_).value_or(1) : 1;
    if (passing > 1 && loss.factor() <= host) {
      add(Standing::disturbed, loss);
    } else {
      add(loss.factor() <= passing ? Standing::passing_miss : Standing::lasting_miss, loss);
    }
  }

  void add(Standing::Kind kind, const Loss& loss) {
    if (!standing_.loss || (standing_.kind == Standing::disturbed && kind > standing_.kind))
      standing_.loss = loss;
    standing_.kind = std::max(standing_.kind, kind);
  }

  [[nodiscard]] const Pace& pace(const Measurement& seen, bool numerator) const {
    return pace_of(*ratio_, seen.arm(numerator).part);
  }

  const JudgedRatio* ratio_;
  const Bound* bound_;
  Circumstances circumstances_;
  Standing standing_;
  // For each level and arm, how slow the other arm was when this one missed. The other arm can
  // excuse no more than that later, so only the slow arm's own return clears a miss.
  std::array<std::array<double, 2>, 2> excuses_{{{HUGE_VAL, HUGE_VAL}, {HUGE_VAL, HUGE_VAL}}};
};

}  // namespace

Circumstances circumstances_of(const Facts& calibrated, const Facts& now) {
  const auto same = [&](const char* key) {
    return value_of(calibrated, key) == value_of(now, key);
  };
  const auto known = [](const Facts& facts) {
    return facts.contains(fact::link_loaded) && facts.at(fact::link_loaded) != unknown;
  };
  constexpr std::array host_keys = {fact::kernel, fact::page_size, fact::huge_pages,
                                    fact::iommu,  fact::numa_node, fact::numa_bound};
  return {std::ranges::all_of(host_keys, same),
          same(fact::link_loaded) || !known(calibrated) || !known(now)};
}

std::optional<double> host_slowdown(const Measurement& seen, const Bound& bound) {
  constexpr double quiet_wander = 1.10;
  const double was = bound.baseline() != nullptr ? bound.baseline()->memory_latency : 0;
  if (was <= 0 || seen.memory_latency < quiet_wander * was) return std::nullopt;
  return seen.memory_latency / was;
}

std::vector<Standing> standings_of(const JudgedRatio& ratio,
                                   const std::vector<Measurement>& processes, const Bound& bound,
                                   Circumstances circumstances) {
  BaselineCheck check(ratio, bound, circumstances);
  std::vector<Standing> standings;
  standings.reserve(processes.size());
  for (const Measurement& seen : processes) {
    Standing& standing = standings.emplace_back(
        bound.baseline() != nullptr ? check.next(seen)
                                    : Standing{against_limit(bound.range(), seen.estimate.span())});
    if (!standing.good() && !seen.disturbances.empty()) standing.kind = Standing::disturbed;
  }
  return standings;
}

double could_miss(const std::vector<Measurement>& processes, const Bound& bound) {
  const Baseline* baseline = bound.baseline();
  if (baseline == nullptr) {
    const double ratio = processes.back().estimate.value;
    const Range range = bound.range();
    return (range.max ? *range.max / ratio : ratio / range.min.value_or(0)) - 1;
  }
  const double margin = margin_factor(bound);
  double most =
      margin * baseline->centre().ratio / baseline->reached.min.value_or(baseline->centre().ratio);
  for (const Measurement& seen : processes) {
    const Reading reading = readings_of(seen, bound).front();
    const double top = change_of(seen, reading, true).factor();
    const double bottom = change_of(seen, reading, false).factor();
    // A slower denominator lets the numerator slow with it.
    most = std::max(most, margin / std::min({top, bottom, top / bottom}));
  }
  return std::max(most, margin) - 1;
}

}  // namespace umgate
