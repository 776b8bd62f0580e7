#include "judge/outliers.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "judge/calibration.hpp"
#include "judge/standing.hpp"

namespace umgate {
namespace {

// Five standard deviations, in units of the median absolute deviation.
constexpr double peer_spreads = 5 * 1.4826;

using Places = std::vector<std::size_t>;

// What a calibration on the peers would allow. Machines differ more than one machine's runs do, so
// their own spread may widen it.
Bound peer_bound(const Series& series, const std::vector<const JudgedRatio*>& peers,
                 double margin) {
  std::vector<double> values;
  values.reserve(peers.size());
  for (const JudgedRatio* peer : peers) values.push_back(std::log(level_of(*peer, Term::ratio)));
  const double centre = median(values);
  for (double& value : values) value = std::abs(value - centre);
  margin = std::max(margin, std::expm1(peer_spreads * median(values)));
  Bound bound = calibrated_bound(*series.scenario, peers, {margin});
  // The odd machine is among the peers, and must not widen its own bound or shift its centre.
  std::get<Calibrated>(bound.kind).range =
      range_around(std::exp(centre), 1 + least_margin(*series.last, {margin}));
  return bound;
}

// Adds the machines that stand apart in this ratio. A key of `found` is one such machine, or else
// the only two that measured the ratio, of which neither can be called the odd one.
void add_deviations(const Series& series, const std::vector<double>& margins,
                    std::map<Places, std::vector<Deviation>>& found) {
  Places places;
  for (std::size_t place = 0; place < series.points.size(); ++place) {
    if (series.points[place] != nullptr) places.push_back(place);
  }
  auto peers = series.measured(0, series.points.size());
  // Late in a bad rollout the healthy machines are the few, and nothing about them is odd.
  const bool most_failed =
      2 * std::ranges::count(peers, Verdict::fail, &JudgedRatio::verdict) > std::ssize(peers);
  const bool pair = places.size() == 2;
  if (pair) peers.erase(peers.begin());
  std::map<double, Bound> bounds;
  for (const std::size_t place : pair ? Places{places[0]} : places) {
    const JudgedRatio& own = *series.points[place];
    if (most_failed && is_green(own.verdict)) continue;
    const double margin = std::min(margins[place], margins[pair ? places[1] : place]);
    if (!bounds.contains(margin)) bounds.emplace(margin, peer_bound(series, peers, margin));
    const Bound& bound = bounds.at(margin);
    const double level = level_of(own, Term::ratio);
    if (bound.range().holds(level)) continue;
    const Standing::Kind kind = standings_of(own, {own}, bound, {}).front().kind;
    if (kind == Standing::undecided || kind == Standing::disturbed) continue;
    found[pair ? places : Places{place}].push_back(
        {series.key, level, bound.range().max.value() / margin_factor(bound)});
  }
}

// The facts that most of the machines share.
Facts usual_facts(const RunList& runs) {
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
  std::vector<FactChange> found;
  for (const auto& [key, theirs] : others) {
    const std::string value = value_of(own, key);
    if (is_identity(key) || key == fact::gpu_uuid || value == theirs) continue;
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

std::vector<Difference> find_differences(const std::vector<JudgedRun>& runs,
                                         const std::set<std::size_t>& newcomers) {
  std::vector<Difference> differences;
  for (const Places& group : peer_groups(runs)) {
    if (value_of(runs[group.front()].facts, fact::gpu_name).empty()) continue;
    RunList peers;
    std::vector<double> margins;
    for (const std::size_t place : group) {
      peers.push_back(&runs[place]);
      margins.push_back(newcomers.contains(place) ? closest_peer_margin : usual_peer_margin);
    }
    std::map<Places, std::vector<Deviation>> found;
    for (const Series& series : series_of(peers)) add_deviations(series, margins, found);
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
