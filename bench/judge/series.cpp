#include "judge/series.hpp"

#include <map>

namespace umgate {

std::vector<double> Series::values(std::size_t first, std::size_t end) const {
  std::vector<double> found;
  for (std::size_t index = first; index < end; ++index) {
    if (points[index] != nullptr) found.push_back(points[index]->estimate.value);
  }
  return found;
}

std::vector<Series> series_of(const std::vector<const JudgedRun*>& runs) {
  std::vector<Series> all;
  std::map<RatioKey, std::size_t> places;
  std::map<std::string, int> first_revisions;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const auto& scenario : runs[index]->scenarios) {
      const int first = first_revisions.try_emplace(scenario.name, scenario.revision).first->second;
      for (const auto& ratio : scenario.ratios) {
        if (!ratio.measured()) continue;
        RatioKey key{ratio.id, scenario.sized ? scenario.size : default_size};
        if (scenario.revision != first) key.revision = scenario.revision;
        const auto [place, added] = places.try_emplace(key, all.size());
        if (added) all.push_back({key, std::vector<const JudgedRatio*>(runs.size())});
        all[place->second].points[index] = &ratio;
      }
    }
  }
  return all;
}

std::vector<Series> series_of(const std::vector<JudgedRun>& runs) {
  std::vector<const JudgedRun*> pointers;
  pointers.reserve(runs.size());
  for (const auto& run : runs) pointers.push_back(&run);
  return series_of(pointers);
}

}  // namespace umgate
