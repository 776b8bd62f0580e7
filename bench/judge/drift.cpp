#include "judge/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <variant>
#include <vector>

#include "judge/margins.hpp"
#include "judge/standing.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// A process that is exactly at the baseline, so that the judge of runs can judge calibrations too.
Measurement process_at(const Baseline& baseline, const JudgedRatio& ratio) {
  const auto arm_at = [&](const JudgedArm& arm, double seconds) {
    const Estimate time{seconds, {}, rounds_that_show_stalls};
    return JudgedArm{arm.name, arm.part, time, {}, 0, baseline.stalls.value_or(0)};
  };
  Measurement process;
  process.estimate = {baseline.median.ratio, {}, 1};
  process.numerator = arm_at(ratio.numerator, baseline.median.numerator);
  process.denominator = arm_at(ratio.denominator, baseline.median.denominator);
  process.fast = baseline.fast;
  return process;
}

Standing standing_at(const Measurement& seen, const JudgedRatio& ratio, const Baseline& baseline,
                     double margin) {
  const Bound bound{ratio.id,
                    Calibrated{range_around(baseline.centre().ratio, 1 + margin), baseline}};
  return standings_of(ratio, {seen}, bound, {}).front();
}

std::string drift_text(const JudgedRatio& ratio, const Loss& loss, const Baseline& first) {
  return fmt::format("{} {} than on {}", ratio.arm(loss.numerator).name,
                     loss.sign == Loss::stalls
                         ? "stalls more often"
                         : fmt::format("is {:.0f}% slower", 100 * (loss.factor() - 1)),
                     day_of(first.date));
}

// The bound that says what is normal for the ratio, or null if it was never calibrated as it is now
// defined. An acceptance with no calibration behind it rests on one run, and so sets no norm.
const Bound* norm_in(const ThresholdFile& file, const JudgedRatio& ratio, int revision) {
  const Bound* newest = nullptr;
  // The reader puts acceptances after the bounds that they lift.
  for (const Bound& bound : file.bounds) {
    const Baseline* baseline = bound.baseline();
    if (bound.id != ratio.id || bound.entries != ratio.entries || baseline == nullptr ||
        baseline->revision != revision) {
      continue;
    }
    if (bound.is<Calibrated>() || (newest != nullptr && bound.consent()->until.empty() &&
                                   baseline->date >= newest->baseline()->date)) {
      newest = &bound;
    }
  }
  return newest;
}

FirstBaseline first_of(const Bound& norm) {
  const auto* calibrated = std::get_if<Calibrated>(&norm.kind);
  const FirstBaseline itself{*norm.baseline(), margin_factor(norm) - 1};
  return calibrated != nullptr ? calibrated->first.value_or(itself) : itself;
}

// Format 1 knew only the median, which a busy host moves, and its margins were often too tight for
// that. Its fast tenth is taken to have drifted as much as its median has.
void add_fast_tenth(FirstBaseline& first, const Bound& fresh) {
  const Baseline& now = *fresh.baseline();
  if (first.baseline.fast || !now.fast) return;
  Level fast = *now.fast;
  for (const auto field : {&Level::ratio, &Level::numerator, &Level::denominator}) {
    fast.*field *= first.baseline.median.*field / now.median.*field;
  }
  first.baseline.fast = fast;
  first.margin = std::max(first.margin, margin_factor(fresh) - 1);
}

}  // namespace

std::optional<Problem> carry_first_baseline(const ThresholdFile& old, Bound& fresh,
                                            const JudgedRatio& ratio) {
  auto& now = std::get<Calibrated>(fresh.kind);
  const Bound* norm = norm_in(old, ratio, now.baseline.revision);
  if (norm == nullptr) return std::nullopt;
  FirstBaseline first = first_of(*norm);
  add_fast_tenth(first, fresh);
  // Both the old file and the new one must pass the new level, so a wider margin hides no loss.
  const double margin =
      std::max(first.margin, std::min(margin_factor(*norm), margin_factor(fresh)) - 1);
  const Standing standing =
      standing_at(process_at(now.baseline, ratio), ratio, first.baseline, margin);
  if (standing.kind != Standing::gain) now.first = first;
  if (!standing.loss) return std::nullopt;
  return Problem{Verdict::fail,
                 ratio.id + " has drifted past its margin: " +
                     drift_text(ratio, *standing.loss, first.baseline),
                 ratio.id};
}

bool is_of_former_level(const JudgedRun& run, const ThresholdFile& calibration) {
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      const Bound* norm = norm_in(calibration, ratio, scenario.revision);
      if (!ratio.measured() || norm == nullptr) continue;
      const auto [first, margin] = first_of(*norm);
      if (run.date < first.date &&
          standing_at(ratio, ratio, first, margin).kind != Standing::inside)
        return true;
    }
  }
  return false;
}

std::vector<TotalDrift> total_drifts(const JudgedRun& run) {
  const auto bounds = run.bounds.listed();
  std::vector<TotalDrift> drifts;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured() || !ratio.bound || !ratio.bound->is<Calibrated>()) continue;
      for (const Bound* bound : bounds) {
        const auto* present = std::get_if<Calibrated>(&bound->kind);
        if (bound->id != ratio.id || present == nullptr || !present->first) continue;
        const Baseline& first = present->first->baseline;
        // Two calibrations of an unchanged machine often differ by up to half of the margin.
        const double noise = (margin_factor(*bound) - 1) / 2;
        const auto total = standing_at(ratio, ratio, first, noise).loss;
        if (!total || !standing_at(process_at(present->baseline, ratio), ratio, first, noise).loss)
          continue;
        const std::string& arm = ratio.arm(total->numerator).name;
        if (std::ranges::count(drifts, arm, &TotalDrift::arm) > 0) continue;
        drifts.push_back(
            {arm, ratio.id, total->factor() - 1, first.date, drift_text(ratio, *total, first)});
      }
    }
  }
  std::ranges::sort(drifts, {}, &TotalDrift::arm);
  return drifts;
}

std::string drift_note(const JudgedRun& run) {
  std::vector<std::string> texts;
  for (const TotalDrift& drift : total_drifts(run)) add_once(texts, drift.text);
  return texts.empty() ? "" : "total drift since the first calibration: " + join(texts, "; ");
}

}  // namespace umgate
