#include "judge/judged_run.hpp"

#include <fmt/format.h>

#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string arm_text(const JudgedArm& arm, std::optional<double> calibrated) {
  return fmt::format("{} took {}{}", arm.name, time_text(arm.seconds.value),
                     calibrated ? " (calibrated at " + time_text(*calibrated) + ")" : "");
}

}  // namespace

std::string Loss::why_inside() const {
  if (shared) return "both arms slower";
  if (sign == stalls) return "stalls";
  return sign == median ? "most samples slower" : "";
}

std::vector<fs::path> JudgedRun::threshold_files() const {
  std::vector<fs::path> paths;
  paths.reserve(bounds.files.size());
  for (const auto& file : bounds.files) paths.push_back(file->path);
  return paths;
}

std::string interval_text(const Estimate& estimate) {
  if (!estimate.interval) return "-";
  return number_text(estimate.interval->low) + " to " + number_text(estimate.interval->high);
}

std::string explain(const JudgedRatio& ratio) {
  // The note of an arm that took turns has its change, its range and both times.
  if (!ratio.measured() || (ratio.pairs && ratio.loss))
    return fmt::format("{}: {}.", ratio.id, ratio.note);
  std::string text = fmt::format("{} is {}", ratio.id, number_text(ratio.estimate.value));
  if (ratio.estimate.interval) text += " (99% interval " + interval_text(ratio.estimate) + ")";
  std::optional<double> numerator_was;
  std::optional<double> denominator_was;
  if (const auto& bound = ratio.bound) {
    if (const Baseline* baseline = bound->baseline()) {
      if (ratio.by_fast_tenth()) {
        text += ", and " + number_text(ratio.fast->ratio) + " in its fast tenth";
      }
      numerator_was = baseline->median.numerator;
      denominator_was = baseline->median.denominator;
    }
    text += fmt::format(", against {} {} bound of {}", bound->is<Accepted>() ? "an" : "a",
                        basis_text(*bound), range_text(*bound));
    if (!bound->file.empty()) text += fmt::format(" from {}:{}", bound->file.string(), bound->line);
  }
  return fmt::format("{}; {} and {}{}.", text, arm_text(ratio.numerator, numerator_was),
                     arm_text(ratio.denominator, denominator_was),
                     ratio.note.empty() ? "" : "; " + ratio.note);
}

}  // namespace umgate
