#include "judge/history.hpp"

#include <algorithm>

namespace umgate {
namespace {

// The newest few of these runs. One that broke is left out, since it says nothing about speed.
std::vector<JudgedRun> newest_sound(const std::vector<JudgedRun>& runs, std::size_t first,
                                    std::size_t end) {
  std::vector<JudgedRun> side;
  for (std::size_t index = end; index-- > first && side.size() < usual_runs;) {
    if (runs[index].verdict != Verdict::error) side.insert(side.begin(), runs[index]);
  }
  return side;
}

std::string known_or_unknown(const JudgedRun& run, const char* key) {
  const std::string value = value_of(run.facts, key);
  return value.empty() ? unknown : value;
}

}  // namespace

std::vector<Era> eras_of(const std::vector<JudgedRun>& runs) {
  std::vector<Era> eras;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const JudgedRun& run = runs[index];
    Era era{known_or_unknown(run, fact::driver), known_or_unknown(run, fact::toolkit), index};
    if (eras.empty() || eras.back().driver != era.driver || eras.back().toolkit != era.toolkit) {
      eras.push_back(std::move(era));
    }
    eras.back().end = index + 1;
    eras.back().verdict = combined(eras.back().verdict, run.verdict);
    eras.back().passed += is_green(run.verdict) ? 1 : 0;
  }
  return eras;
}

std::optional<Comparison> latest_change(const std::vector<JudgedRun>& runs,
                                        const Tolerance& tolerance, bool strict) {
  const auto eras = eras_of(runs);
  const std::size_t split = eras.size() > 1 ? eras.back().first : runs.size() - 1;
  std::vector<JudgedRun> before;
  // Between an upgrade and its reboot every run breaks, and those runs may be an era of their own.
  for (auto era = eras.rbegin(); era != eras.rend() && before.empty(); ++era) {
    before = newest_sound(runs, era->first, std::min(era->end, split));
  }
  const auto after = newest_sound(runs, split, runs.size());
  if (before.empty() || after.empty()) return std::nullopt;
  Comparison comparison = compare(before, after, tolerance, strict);
  if (comparison.ratios.empty() && comparison.entries.empty()) return std::nullopt;
  return comparison;
}

}  // namespace umgate
