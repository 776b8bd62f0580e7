#include "judge/decision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "judge/busy_host.hpp"
#include "judge/words.hpp"

namespace umgate {
namespace {

enum class Standing { inside, gain, above, below, undecided, disturbed, busy_host };

// How much slower than calibrated the slower arm is, in margins: above 1 is beyond the margin.
double slowdown(const Bound& bound, double numerator, double denominator) {
  const Baseline& was = bound.baseline.value();
  return std::max(numerator / was.numerator_seconds, denominator / was.denominator_seconds) /
         margin_factor(bound);
}

// The slack keeps a typed figure that equals its bound inside it after conversion of units.
Interval allowed(const Bound& bound) {
  constexpr double slack = 1e-12;
  return {bound.min.value_or(0) * (1 - slack),
          bound.max.value_or(std::numeric_limits<double>::infinity()) * (1 + slack)};
}

bool within(const JudgedRatio& ratio) {
  if (!ratio.bound) return true;
  const auto [min, max] = allowed(*ratio.bound);
  return ratio.estimate.span().low >= min && ratio.estimate.span().high <= max;
}

Standing standing_of(const JudgedRatio& ratio) {
  if (within(ratio)) return Standing::inside;
  const Bound& bound = ratio.bound.value();
  const auto [min, max] = allowed(bound);
  const auto [low, high] = ratio.estimate.span();
  const bool outside = low > max || high < min;
  if (bound.baseline) {
    const Estimate& top = ratio.numerator.seconds;
    const Estimate& bottom = ratio.denominator.seconds;
    if (outside && slowdown(bound, top.value, bottom.value) <= 1) return Standing::gain;
    // Across a bound with both arms surely no slower, more rounds would only choose between two
    // green verdicts.
    if (!outside && slowdown(bound, top.span().high, bottom.span().high) <= 1) {
      return ratio.estimate.value < min || ratio.estimate.value > max ? Standing::gain
                                                                      : Standing::inside;
    }
  }
  if (!outside) return Standing::undecided;
  return low > max ? Standing::above : Standing::below;
}

void apply_backstop(JudgedRatio& ratio) {
  if (!ratio.backstop || standing_of(ratio) != Standing::gain) return;
  const auto [min, max] = allowed(*ratio.backstop);
  if (ratio.estimate.value < min || ratio.estimate.value > max) ratio.bound = *ratio.backstop;
}

// Work that waits for memory is taken to slow by no more than the memory did, so that a busy host
// excuses no larger loss.
bool host_explains(const JudgedRatio& ratio) {
  const auto host = host_slowdown(ratio);
  if (!host) return false;
  const Bound& bound = ratio.bound.value();
  const auto explained = [&](const JudgedArm& arm, double was) {
    const double slower = arm.seconds.value / was;
    return slower <= margin_factor(bound) || (waits_for_host(arm.part) && slower <= *host);
  };
  return explained(ratio.numerator, bound.baseline.value().numerator_seconds) &&
         explained(ratio.denominator, bound.baseline.value().denominator_seconds);
}

Standing standing_of(const Observation& observation) {
  const Standing standing = standing_of(observation.ratio);
  if (standing != Standing::inside && !observation.disturbances.empty()) return Standing::disturbed;
  const bool loss = standing == Standing::above || standing == Standing::below;
  return loss && observation.same_host && host_explains(observation.ratio) ? Standing::busy_host
                                                                           : standing;
}

void note_host(JudgedRatio& ratio) {
  const auto host = host_slowdown(ratio);
  if (!host || ratio.verdict < Verdict::inconclusive) return;
  ratio.note +=
      fmt::format("; the host's memory was {:.0f}% slower than calibrated", 100 * (*host - 1));
}

std::string why_inconclusive(const Observation& last, std::size_t outside, std::size_t all) {
  if (!last.disturbances.empty()) return "measured while disturbed: " + join(last.disturbances);
  if (outside > 0) return fmt::format("outside in only {} of {} processes", outside, all);
  return "the interval still crossed a bound at the last sample";
}

}  // namespace

bool needs_more_rounds(const JudgedRatio& ratio) {
  return standing_of(ratio) == Standing::undecided;
}

JudgedRatio decide(std::vector<Observation> observations) {
  std::vector<Standing> standings;
  standings.reserve(observations.size());
  for (auto& observation : observations) {
    apply_backstop(observation.ratio);
    standings.push_back(standing_of(observation));
  }
  const auto count = [&](Standing standing) {
    return static_cast<std::size_t>(std::ranges::count(standings, standing));
  };
  const auto last_in = [&](Standing standing, Verdict verdict, std::string note) {
    const auto index =
        std::find(standings.rbegin(), standings.rend(), standing).base() - standings.begin() - 1;
    JudgedRatio ratio = std::move(observations.at(static_cast<std::size_t>(index)).ratio);
    ratio.verdict = verdict;
    if (verdict == Verdict::pass && note.empty() && !within(ratio)) {
      note = "the interval crosses a bound, but neither arm is slower than calibrated";
    }
    if (!ratio.estimate.interval && ratio.bound) {
      note = "judged on its value: too few samples for an interval";
    }
    ratio.note = std::move(note);
    note_host(ratio);
    return ratio;
  };

  const std::size_t all = standings.size();
  const std::size_t green = count(Standing::inside) + count(Standing::gain);
  const std::size_t red = count(Standing::above) + count(Standing::below);
  const Standing side =
      count(Standing::above) >= count(Standing::below) ? Standing::above : Standing::below;
  if (!observations.back().ratio.bound) return last_in(Standing::inside, Verdict::reported, "");
  if (green > red) {
    std::string note =
        red > 0 ? fmt::format("outside in {} of {} processes, so not confirmed", red, all) : "";
    JudgedRatio ratio = count(Standing::gain) > count(Standing::inside)
                            ? last_in(Standing::gain, Verdict::improved, std::move(note))
                            : last_in(Standing::inside, Verdict::pass, std::move(note));
    ratio.outvoted = red > 0;
    return ratio;
  }
  if (count(side) >= 2 && count(side) > green) {
    return last_in(side, Verdict::fail, fmt::format("outside in {} of {} processes", red, all));
  }
  if (count(Standing::busy_host) > 0 && standings.back() != Standing::disturbed) {
    JudgedRatio ratio = last_in(Standing::busy_host, Verdict::inconclusive,
                                "probably another job or virtual machine on the host");
    ratio.unsettled = true;
    return ratio;
  }
  // A run always confirms. A stored one that is judged by other bounds no longer can.
  JudgedRatio ratio = all == 1 && red == 1
                          ? last_in(side, Verdict::fail, "measured in one process only")
                          : last_in(standings.back(), Verdict::inconclusive,
                                    why_inconclusive(observations.back(), red, all));
  ratio.unsettled = standings.back() != Standing::disturbed;
  return ratio;
}

}  // namespace umgate
