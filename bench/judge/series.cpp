#include "judge/series.hpp"

#include <map>

namespace umgate {

RunList list_of(const std::vector<JudgedRun>& runs) {
  RunList list;
  list.reserve(runs.size());
  for (const auto& run : runs) list.push_back(&run);
  return list;
}

double level_of(const JudgedRatio& ratio, Term term) {
  const Level level = ratio.fast.value_or(ratio.median());
  if (term == Term::ratio) return level.ratio;
  return term == Term::numerator ? level.numerator : level.denominator;
}

std::vector<const JudgedRatio*> Series::measured(std::size_t first, std::size_t end) const {
  std::vector<const JudgedRatio*> found;
  for (std::size_t index = first; index < end; ++index) {
    if (points[index] != nullptr) found.push_back(points[index]);
  }
  return found;
}

std::vector<double> Series::levels(Term term, std::size_t first, std::size_t end) const {
  std::vector<double> found;
  for (const JudgedRatio* point : measured(first, end)) found.push_back(level_of(*point, term));
  return found;
}

std::vector<Series> series_of(const RunList& runs) {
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
        if (added) all.push_back({key, &scenario, std::vector<const JudgedRatio*>(runs.size())});
        all[place->second].last = all[place->second].points[index] = &ratio;
      }
    }
  }
  return all;
}

bool is_identity(const std::string& key) {
  return key == fact::host || key == fact::machine || key == fact::numa_node || key == "gpu.all" ||
         key == "gpu.pci";
}

}  // namespace umgate
