#include "judge/standing.hpp"

#include <algorithm>
#include <array>

#include "judge/margins.hpp"

namespace umgate {
namespace {

// One arm of a measurement beside its calibrated time.
struct ArmChange {
  Loss loss;
  Part part;
  double spread;
};

using ArmChanges = std::array<ArmChange, 2>;

// The denominator comes first. It is the lower link of the chain, so a shared loss is put down to
// it.
ArmChanges arm_changes(const Measurement& seen, const Baseline& baseline, const Level& was,
                       const Level& now) {
  // A floor is computed and not timed, so one that has changed has lost nothing.
  const bool is_floor = seen.denominator.part == Part::constant;
  return {{{{false, was.denominator, is_floor ? was.denominator : now.denominator},
            seen.denominator.part,
            baseline.denominator_spread},
           {{true, was.numerator, now.numerator}, seen.numerator.part, baseline.numerator_spread}}};
}

Standing::Kind side_of(const Range& range, Interval span) {
  if (range.above(span.low)) return Standing::above;
  if (range.below(span.high)) return Standing::below;
  return range.holds(span.low) && range.holds(span.high) ? Standing::inside : Standing::undecided;
}

// A ratio outside its range is a loss only if an arm is slower by more than the margin. One inside
// it is a loss all the same if an arm is slower than its berth allows.
Standing level_standing(const JudgedRatio& ratio, Standing::Kind side, const ArmChanges& arms,
                        double margin, double allowance) {
  const auto slowest = std::ranges::max(arms, {}, [](auto& arm) { return arm.loss.factor(); });
  const bool outside = side == Standing::above || side == Standing::below;
  if (outside && slowest.loss.factor() > margin * allowance) return {side, slowest.loss};
  for (const ArmChange& arm : arms) {
    const double berth = std::max({berth_of(ratio, arm.part), margin, arm.spread});
    if (arm.loss.factor() <= berth * allowance) continue;
    Loss loss = arm.loss;
    loss.shared = true;
    return {loss.numerator ? Standing::above : Standing::below, loss};
  }
  return {outside ? Standing::gain : side};
}

// The fast tenth has the tight range, and the median a wider one.
Standing by_fast_tenth(const JudgedRatio& ratio, const Measurement& seen, const Bound& bound) {
  const Baseline& baseline = *bound.baseline();
  const double margin = margin_factor(bound);
  const Level& fast = seen.fast.value();
  const Standing tight =
      level_standing(ratio, side_of(bound.range(), {fast.ratio, fast.ratio}),
                     arm_changes(seen, baseline, baseline.fast.value(), fast), margin, 1);
  if (tight.missed()) return tight;
  const Level median = seen.median();
  const Range wide = range_around(baseline.median.ratio, margin * median_allowance);
  const Standing loose = level_standing(ratio, side_of(wide, {median.ratio, median.ratio}),
                                        arm_changes(seen, baseline, baseline.median, median),
                                        margin, median_allowance);
  return loose.missed() ? loose : tight;
}

Standing by_median(const JudgedRatio& ratio, const Measurement& seen, const Bound& bound) {
  const Baseline& baseline = *bound.baseline();
  const double margin = margin_factor(bound);
  const Range range = baseline.fast ? range_around(baseline.median.ratio, margin) : bound.range();
  Standing standing =
      level_standing(ratio, side_of(range, seen.estimate.span()),
                     arm_changes(seen, baseline, baseline.median, seen.median()), margin, 1);
  // Across a bound with both arms surely no slower, more rounds would only choose between two green
  // verdicts.
  if (standing.kind == Standing::undecided &&
      seen.numerator.seconds.span().high <= baseline.median.numerator * margin &&
      seen.denominator.seconds.span().high <= baseline.median.denominator * margin) {
    standing.kind = range.holds(seen.estimate.value) ? Standing::inside : Standing::gain;
  }
  return standing;
}

// Whether every arm that slowed beyond the margin did so by no more than `limit` gives for its
// part.
template <typename SlowdownOfPart>
bool slowed_within(const Measurement& seen, const Bound& bound, SlowdownOfPart limit) {
  const Baseline& baseline = *bound.baseline();
  const auto arms = baseline.fast && seen.fast
                        ? arm_changes(seen, baseline, *baseline.fast, *seen.fast)
                        : arm_changes(seen, baseline, baseline.median, seen.median());
  return std::ranges::all_of(arms, [&](const ArmChange& arm) {
    return arm.loss.factor() <= std::max(margin_factor(bound), limit(arm.part));
  });
}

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

bool matches_best_run(const Measurement& seen, const Bound& bound, const Standing& miss) {
  const Baseline* baseline = bound.baseline();
  if (baseline == nullptr || !seen.fast) return true;
  const double now = seen.fast->ratio;
  return miss.kind == Standing::above
             ? now <= baseline->reached.min.value_or(now) * margin_factor(bound)
             : now >= baseline->reached.max.value_or(now) / margin_factor(bound);
}

Standing standing_of(const JudgedRatio& ratio, const Measurement& seen, const Bound& bound,
                     Circumstances circumstances) {
  const Baseline* baseline = bound.baseline();
  Standing standing{side_of(bound.range(), seen.estimate.span())};
  if (baseline != nullptr) {
    standing = baseline->fast && seen.fast ? by_fast_tenth(ratio, seen, bound)
                                           : by_median(ratio, seen, bound);
  }
  if (standing.kind != Standing::inside && !seen.disturbances.empty()) {
    return {Standing::disturbed, standing.loss};
  }
  if (!standing.loss || !circumstances.same_link) return standing;
  const Part slow_part = (standing.loss->numerator ? seen.numerator : seen.denominator).part;
  standing.may_pass =
      passing_slowdown(ratio, slow_part) > 1 &&
      slowed_within(seen, bound, [&](Part part) { return passing_slowdown(ratio, part); });
  // Work that waits for memory is taken to slow by no more than the memory did, so that a busy host
  // excuses no larger loss.
  const auto host = host_slowdown(seen, bound);
  if (host && circumstances.same_host && waits_for_host(slow_part) &&
      standing.loss->factor() <= *host &&
      slowed_within(seen, bound, [&](Part part) { return waits_for_host(part) ? *host : 1; })) {
    standing.kind = Standing::busy_host;
    standing.may_pass = true;
  }
  return standing;
}

}  // namespace umgate
