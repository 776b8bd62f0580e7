#include "judge/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "judge/margins.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// The factors by which a ratio and its arms have changed.
struct Movement {
  /// At least 1, whichever way it went.
  double ratio;
  double numerator;
  double denominator;

  [[nodiscard]] double slowest() const { return std::max(numerator, denominator); }
  /// The part of the ratio's move that a slower arm explains.
  [[nodiscard]] double loss() const { return std::min(ratio, slowest()); }
  /// The part of it that a faster arm explains.
  [[nodiscard]] double gain() const {
    return std::min(ratio, 1 / std::min(numerator, denominator));
  }
};

Movement movement_of(const JudgedRatio& ratio, const Baseline& was, const Level& median,
                     const std::optional<Level>& fast) {
  const Level& from = was.fast && fast ? *was.fast : was.median;
  const Level& to = was.fast && fast ? *fast : median;
  // A floor is computed and not timed, so one that has changed has lost nothing.
  const bool is_floor = ratio.denominator.part == Part::constant;
  return {std::max(to.ratio / from.ratio, from.ratio / to.ratio), to.numerator / from.numerator,
          is_floor ? 1 : to.denominator / from.denominator};
}

Drift drift_of(const JudgedRatio& ratio, const Movement& moved, const Baseline& since) {
  const JudgedArm& arm = moved.numerator > moved.denominator ? ratio.numerator : ratio.denominator;
  return {ratio.id, arm.name, moved.slowest(), since.date};
}

// Losses do not cancel: an arm may slow only so far, even if its ratio holds.
bool is_past_margin(const JudgedRatio& ratio, const Movement& moved, const FirstBaseline& first) {
  const double margin = 1 + first.margin;
  const auto allowed = [&](const JudgedArm& arm, double spread) {
    return std::max({pace_of(ratio, arm.part).together, margin, spread});
  };
  return moved.loss() > margin ||
         moved.numerator > allowed(ratio.numerator, first.baseline.numerator_spread) ||
         moved.denominator > allowed(ratio.denominator, first.baseline.denominator_spread);
}

// Nothing if the ratio was never calibrated as it is now defined. An acceptance with no calibration
// behind it rests on one run and has a wide margin, so it is no baseline to keep.
std::optional<FirstBaseline> first_baseline_in(const ThresholdFile& file, const JudgedRatio& ratio,
                                               int revision) {
  const auto is_of_ratio = [&](const Bound& bound) {
    return bound.id == ratio.id && bound.entries == ratio.entries && bound.baseline() != nullptr &&
           bound.baseline()->revision == revision;
  };
  const auto calibrated = std::ranges::find_if(file.bounds, [&](const Bound& bound) {
    return is_of_ratio(bound) && bound.is<Calibrated>();
  });
  if (calibrated == file.bounds.end()) return std::nullopt;
  const Bound* newest = &*calibrated;
  for (const Bound& bound : file.bounds) {
    if (is_of_ratio(bound) && bound.is<Accepted>() && bound.consent()->until.empty() &&
        bound.baseline()->date >= newest->baseline()->date) {
      newest = &bound;
    }
  }
  const Bound first = first_bound(*newest).value_or(*newest);
  return FirstBaseline{*first.baseline(), margin_factor(first) - 1};
}

// Format 1 knew only the median, which a busy host moves. Its fast tenth is taken to have drifted
// as much as its median has.
void add_fast_tenth(Baseline& first, const Baseline& now) {
  if (first.fast || !now.fast) return;
  first.fast = now.fast;
  for (const auto field : {&Level::ratio, &Level::numerator, &Level::denominator}) {
    (*first.fast).*field *= first.median.*field / now.median.*field;
  }
}

}  // namespace

std::string drift_text(const Drift& drift) {
  return fmt::format("{} is {:.0f}% slower than on {}", drift.arm, 100 * (drift.factor - 1),
                     drift.since.substr(0, 10));
}

std::optional<Drift> carry_first_baseline(const ThresholdFile& old, Bound& fresh,
                                          const JudgedRatio& ratio) {
  auto& now = std::get<Calibrated>(fresh.kind);
  auto first = first_baseline_in(old, ratio, now.baseline.revision);
  if (!first) return std::nullopt;
  const Movement moved =
      movement_of(ratio, first->baseline, now.baseline.median, now.baseline.fast);
  const bool lost = is_past_margin(ratio, moved, *first);
  if (!lost && moved.gain() > 1 + first->margin) return std::nullopt;
  add_fast_tenth(first->baseline, now.baseline);
  now.first = first;
  return lost ? std::optional(drift_of(ratio, moved, first->baseline)) : std::nullopt;
}

bool is_of_former_level(const JudgedRun& run, const ThresholdFile& calibration) {
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      const auto first = first_baseline_in(calibration, ratio, scenario.revision);
      if (!ratio.measured() || !first || run.date >= first->baseline.date) continue;
      if (movement_of(ratio, first->baseline, ratio.median(), ratio.fast).ratio > 1 + first->margin)
        return true;
    }
  }
  return false;
}

std::string drift_note(const JudgedRun& run) {
  constexpr std::size_t most_named = 5;
  const auto bounds = run.bounds.listed();
  std::vector<std::pair<Drift, double>> drifts;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured() || !ratio.bound || !ratio.bound->is<Calibrated>()) continue;
      for (const Bound* bound : bounds) {
        const auto* present = std::get_if<Calibrated>(&bound->kind);
        if (bound->id != ratio.id || present == nullptr || !present->first) continue;
        const Baseline& first = present->first->baseline;
        const Movement total = movement_of(ratio, first, ratio.median(), ratio.fast);
        const Movement hidden =
            movement_of(ratio, first, present->baseline.median, present->baseline.fast);
        // Less than a quarter of the margin is what any two calibrations differ by.
        if (std::min(total.loss(), hidden.loss()) - 1 < (margin_factor(*bound) - 1) / 4) continue;
        drifts.emplace_back(drift_of(ratio, total, first), hidden.slowest());
      }
    }
  }
  std::ranges::stable_sort(drifts, {}, [](auto& drift) { return -drift.first.factor; });
  std::vector<std::string> arms;
  std::vector<std::string> texts;
  for (const auto& [drift, hidden] : drifts) {
    if (std::ranges::count(arms, drift.arm) > 0) continue;
    arms.push_back(drift.arm);
    if (texts.size() == most_named) continue;
    texts.push_back(
        fmt::format("{} ({:.0f}% by the last calibration)", drift_text(drift), 100 * (hidden - 1)));
  }
  if (arms.size() > texts.size()) texts.push_back(counted(arms.size() - texts.size(), "more arm"));
  return texts.empty() ? "" : "total drift since the first calibration: " + join(texts, "; ");
}

}  // namespace umgate
