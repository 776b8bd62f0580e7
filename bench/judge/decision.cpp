#include "judge/decision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "support/formatting.hpp"

namespace umgate {
namespace {

// Says what a reader of the ratio's value and range could not otherwise make sense of.
std::string full_note(const JudgedRatio& ratio, std::string note) {
  const Bound& bound = ratio.bound.value();
  if (ratio.verdict == Verdict::pass && note.empty() && !ratio.surely_inside()) {
    note = "it reaches past its bound, but neither arm is slower than the margin allows";
  }
  if (!ratio.estimate.interval) note = "judged on its value: too few samples for an interval";
  if (!needs_attention(ratio.verdict)) return note;
  if (!ratio.disturbances.empty()) note = "measured while disturbed: " + join(ratio.disturbances);
  if (ratio.loss && !ratio.loss->why_inside().empty()) note += "; " + ratio.loss->why_inside();
  if (const auto host = host_slowdown(ratio, bound)) {
    note += fmt::format("; the host's memory was {:.0f}% slower than {}", 100 * (*host - 1),
                        bound.file.empty() ? "before" : "calibrated");
  }
  return note;
}

// A margin is narrower than the calibrating runs' own range, because a gate waits for a slow spell
// to end, as it does after two misses. Evidence that ends there cannot tell a spell from a loss.
bool is_unwaited_spell(const std::vector<Standing>& standings, std::size_t shown,
                       const Bound& bound) {
  const auto& [kind, loss] = standings[shown];
  if (kind != Standing::passing_miss || standings.size() > 2 || loss->sign == Loss::stalls) {
    return false;
  }
  const Baseline& baseline = *bound.baseline();
  const double centre = baseline.centre().ratio;
  return loss->factor() <= (loss->numerator ? baseline.reached.max.value_or(centre) / centre
                                            : centre / baseline.reached.min.value_or(centre));
}

}  // namespace

JudgedRatio decide(JudgedRatio ratio, std::vector<Measurement> processes,
                   const std::vector<Criterion>& criteria) {
  Outcome gravest{Verdict::reported, processes.size() - 1};
  ratio.remedy = Remedy::none;
  bool lost = false;
  for (const auto& [bound, circumstances] : criteria) {
    const auto standings = standings_of(ratio, processes, bound, circumstances);
    Outcome outcome = outcome_of(standings, Evidence::processes);
    if (outcome.verdict == Verdict::fail && is_unwaited_spell(standings, outcome.shown, bound)) {
      outcome.verdict = Verdict::inconclusive;
      outcome.note = "the baseline's own runs were as slow at times";
    }
    lost |= outcome.verdict == Verdict::fail && outcome.remedy == Remedy::none;
    ratio.remedy = std::max(ratio.remedy, outcome.remedy);
    if (bound.baseline() != nullptr) {
      ratio.margin = std::min(ratio.margin.value_or(HUGE_VAL), margin_factor(bound) - 1);
      ratio.could_miss =
          std::min(ratio.could_miss.value_or(HUGE_VAL), could_miss(processes, bound));
    }
    if (!outweighs(outcome.verdict, gravest.verdict)) continue;
    ratio.bound = bound;
    ratio.loss = standings[outcome.shown].loss;
    gravest = std::move(outcome);
  }
  // Measuring again mends neither a lasting failure nor a neighbour on the GPU.
  if (lost || !processes.back().disturbances.empty()) ratio.remedy = Remedy::none;
  static_cast<Measurement&>(ratio) = processes.at(gravest.shown);
  ratio.verdict = gravest.verdict;
  if (!criteria.empty()) ratio.note = full_note(ratio, gravest.note);
  if (processes.size() == 1) processes.clear();
  for (Measurement& kept : processes) kept.drop_samples();
  ratio.processes = std::move(processes);
  return ratio;
}

void require_sharpness(JudgedRatio& ratio, double must_catch) {
  const bool could_be_sharper = ratio.could_miss || ratio.calibrated;
  if (!ratio.measured() || !could_be_sharper || needs_attention(ratio.verdict)) return;
  const double blunt =
      ratio.could_miss.value_or(ratio.bound ? could_miss({ratio}, *ratio.bound) : HUGE_VAL);
  if (blunt <= must_catch) return;
  ratio.verdict = Verdict::inconclusive;
  ratio.note = fmt::format("{}, so it could miss the loss of {:g}% that --must-catch names",
                           ratio.could_miss ? "its margin is too wide" : "it has no calibration",
                           100 * must_catch);
}

}  // namespace umgate
