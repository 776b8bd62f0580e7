#include "judge/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "judge/margins.hpp"

namespace umgate {
namespace {

// Identical machines agree so closely that any multiple of their spread would name healthy ones.
constexpr double least_peer_factor = 1.2;
// Five standard deviations, in units of the median absolute deviation.
constexpr double peer_spreads = 5 * 1.4826;

using Places = std::vector<std::size_t>;

// How far apart two intervals are at their nearest, as a logarithm; negative where they overlap.
double gap_between(Interval one, Interval other) {
  return std::log(std::max(one.low / other.high, other.low / one.high));
}

// Adds the machines that stand apart in this ratio. A key of `found` is one such machine, or else
// the only two that measured the ratio, of which neither can be called the odd one.
void add_deviations(const Series& series, std::map<Places, std::vector<Deviation>>& found) {
  Places places;
  for (std::size_t place = 0; place < series.points.size(); ++place) {
    if (series.points[place] != nullptr) places.push_back(place);
  }
  if (places.empty()) return;
  const double margin = least_margin(*series.points[places[0]], Tolerance());
  const double least = std::log(std::max(1 + margin, least_peer_factor));
  if (places.size() == 2) {
    const Estimate& one = series.points[places[0]]->estimate;
    const Estimate& other = series.points[places[1]]->estimate;
    if (gap_between(one.span(), other.span()) > least) {
      found[places].push_back({series.key, one.value, other.value});
    }
    return;
  }
  auto values = series.values(0, series.points.size());
  const double centre = median(values);
  for (double& value : values) value = std::abs(std::log(value / centre));
  const double limit = std::max(least, peer_spreads * median(values));
  const auto failed = std::ranges::count_if(
      places, [&](std::size_t place) { return series.points[place]->verdict == Verdict::fail; });
  const bool most_failed = 2 * static_cast<std::size_t>(failed) > places.size();
  for (const std::size_t place : places) {
    // Late in a bad rollout the healthy machines are the few, and nothing about them is odd.
    if (most_failed && is_green(series.points[place]->verdict)) continue;
    const Estimate& own = series.points[place]->estimate;
    if (gap_between(own.span(), {centre, centre}) > limit) {
      found[{place}].push_back({series.key, own.value, centre});
    }
  }
}

// The facts that most of the machines share.
Facts usual_facts(const std::vector<const JudgedRun*>& runs) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> counts;
  for (const auto* run : runs) {
    for (const auto& [key, value] : run->facts) ++counts[{key, value}];
  }
  Facts usual;
  for (const auto& [entry, count] : counts) {
    if (2 * count > runs.size()) usual.emplace(entry.first, entry.second);
  }
  return usual;
}

// The facts in which a machine differs from `others`, but for those that only say who it is.
std::vector<FactChange> distinctive_facts(const Facts& own, const Facts& others) {
  static const std::set<std::string> identities = {fact::gpu_uuid, fact::host, fact::machine,
                                                   "gpu.all",      "gpu.pci",  fact::numa_node};
  std::vector<FactChange> found;
  for (const auto& [key, theirs] : others) {
    const std::string value = value_of(own, key);
    if (identities.contains(key) || value == theirs) continue;
    if (value.empty() || value == unknown || theirs == unknown) continue;
    found.push_back({key, theirs, value});
  }
  return found;
}

}  // namespace

std::vector<Places> peer_groups(const std::vector<JudgedRun>& runs) {
  std::vector<Places> groups;
  for (std::size_t place = 0; place < runs.size(); ++place) {
    const JudgedRun& run = runs[place];
    auto group = std::ranges::find_if(groups, [&](const Places& members) {
      const JudgedRun& other = runs[members.front()];
      const auto both = [&](const char* key) {
        return same_gpu(value_of(run.facts, key), value_of(other.facts, key));
      };
      return both(fact::gpu_name) && both(fact::gpu_share) && run.simulated == other.simulated;
    });
    if (group == groups.end()) group = groups.emplace(groups.end());
    group->push_back(place);
  }
  return groups;
}

std::vector<Difference> find_differences(const std::vector<JudgedRun>& runs) {
  std::vector<Difference> differences;
  for (const Places& group : peer_groups(runs)) {
    if (value_of(runs[group.front()].facts, fact::gpu_name).empty()) continue;
    std::vector<const JudgedRun*> peers;
    for (const std::size_t place : group) peers.push_back(&runs[place]);
    std::map<Places, std::vector<Deviation>> found;
    for (const Series& series : series_of(peers)) add_deviations(series, found);
    const Facts usual = usual_facts(peers);
    for (auto& [places, ratios] : found) {
      std::ranges::stable_sort(ratios, std::greater(), [](const Deviation& deviation) {
        return std::abs(std::log(deviation.value / deviation.peers));
      });
      const std::size_t one = group[places.front()];
      const std::size_t other = group[places.back()];
      differences.push_back(
          {one == other ? Places{one} : Places{one, other}, std::move(ratios),
           distinctive_facts(runs[one].facts, one == other ? usual : runs[other].facts)});
    }
  }
  return differences;
}

}  // namespace umgate
