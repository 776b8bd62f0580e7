#include "report/history.hpp"

#include <algorithm>

#include "report/labels.hpp"

namespace umgate {
namespace {

// A run that broke is reported by itself, and says nothing about speed.
std::vector<JudgedRun> newest_sound(const std::vector<JudgedRun>& runs, std::size_t first,
                                    std::size_t end) {
  std::vector<JudgedRun> side;
  for (std::size_t index = end; index-- > first && side.size() < usual_runs;) {
    if (runs[index].verdict != Verdict::error) side.insert(side.begin(), runs[index]);
  }
  return side;
}

}  // namespace

std::vector<Era> eras_of(const std::vector<JudgedRun>& runs) {
  std::vector<Era> eras;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    Era era{stated(runs[index].facts, fact::driver), stated(runs[index].facts, fact::toolkit),
            index};
    if (eras.empty() || eras.back().driver != era.driver || eras.back().toolkit != era.toolkit) {
      eras.push_back(std::move(era));
    }
    eras.back().end = index + 1;
  }
  return eras;
}

std::optional<Comparison> latest_change(const std::vector<JudgedRun>& runs) {
  const auto eras = eras_of(runs);
  const std::size_t split = eras.size() > 1 ? eras.back().first : runs.size() - 1;
  const auto before = newest_sound(runs, eras.size() > 1 ? eras[eras.size() - 2].first : 0, split);
  const auto after = newest_sound(runs, split, runs.size());
  if (before.empty() || after.empty()) return std::nullopt;
  Comparison comparison = compare(before, after, Tolerance(), false);
  if (comparison.ratios.empty()) return std::nullopt;
  return comparison;
}

}  // namespace umgate
