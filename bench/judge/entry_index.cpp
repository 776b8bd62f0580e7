#include "judge/entry_index.hpp"

#include <fmt/format.h>

#include "support/formatting.hpp"

namespace umgate {

std::vector<Measurement> observe_entries(JudgedRatio& ratio, const FoundEntries& top,
                                         const FoundEntries& bottom) {
  Measurement seen = static_cast<const Measurement&>(ratio);
  for (auto [arm, entries] : {std::pair(&seen.numerator, &top), {&seen.denominator, &bottom}}) {
    for (const auto [entry, file, disturbances] : *entries) {
      if (entry->error) {
        ratio.verdict = Verdict::error;
        ratio.note = fmt::format("{}:{}: '{}' failed: {}", file->string(), entry->line, entry->name,
                                 *entry->error);
        return {};
      }
      arm->samples.push_back(checked_seconds(*entry, *file));
      if (disturbances == nullptr) continue;
      for (const auto& text : *disturbances) add_once(seen.disturbances, text);
    }
    arm->seconds = sequential_median(arm->samples);
  }
  seen.estimate = ratio_of_medians(seen.numerator.samples, seen.denominator.samples);
  return {std::move(seen)};
}

}  // namespace umgate
