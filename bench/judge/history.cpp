#include "judge/history.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <tuple>
#include <utility>

#include "support/dates.hpp"
#include "support/formatting.hpp"
#include "support/shifts.hpp"

namespace umgate {
namespace {

// The share of its margin by which a level must move, so that a loss of the whole is surely found.
constexpr double share_of_margin = 2. / 3;

bool same_versions(const JudgedRun* one, const JudgedRun* other) {
  return same_driver(one->facts, other->facts) &&
         value_of(one->facts, fact::toolkit) == value_of(other->facts, fact::toolkit);
}

// The runs era by era, and what changed on the machine between them.
class Timeline {
 public:
  explicit Timeline(const RunList& by_date) {
    for (const RunList& era : eras_of(by_date)) {
      eras.insert(eras.end(), era.size(), runs.size());
      runs.insert(runs.end(), era.begin(), era.end());
    }
    // A run that found no GPU knows too little of the machine to be compared.
    const JudgedRun* before = nullptr;
    std::map<std::size_t, std::vector<FactChange>> seen;
    for (std::size_t place = 0; place < runs.size(); ++place) {
      if (!runs[place]->facts.contains(fact::gpu_uuid)) continue;
      if (before != nullptr && before->facts != runs[place]->facts) {
        seen[place] = changes(before->facts, runs[place]->facts);
        for (const FactChange& change : seen[place]) ++times_changed_[change.key];
      }
      before = runs[place];
    }
    for (auto& [place, found] : seen) {
      if (!telling(std::move(found)).empty()) altered_.insert(place);
    }
  }

  // A fact that changes all the time, such as a pool's UUID, would be blamed for everything.
  [[nodiscard]] std::vector<FactChange> telling(std::vector<FactChange> found) const {
    std::erase_if(found, [&](const FactChange& change) {
      const auto times = times_changed_.find(change.key);
      return is_identity(change.key) || (times != times_changed_.end() &&
                                         times->second > std::max<std::size_t>(2, runs.size() / 3));
    });
    return found;
  }

  [[nodiscard]] bool altered(std::size_t from, std::size_t to) const {
    return altered_.upper_bound(from) != altered_.upper_bound(to);
  }

  RunList runs;
  // For each run, the place at which its era begins.
  std::vector<std::size_t> eras;

 private:
  std::map<std::string, std::size_t> times_changed_;
  std::set<std::size_t> altered_;
};

// One term of a series, in the runs that nothing disturbed.
struct Track {
  const Series* series;
  Term term;
  // The least change that matters, and the least that can be told from noise, as logarithms.
  double least = 0;
  double noise = 0;
  std::vector<std::size_t> places = {};
  std::vector<Observation> readings = {};
};

Track track_of(const Series& series, Term term, const Timeline& timeline, const Tolerance& asked) {
  JudgedRatio paced;
  paced.numerator.part = paced.denominator.part = series.arm(term).part;
  const double margin = least_margin(term == Term::ratio ? *series.last : paced, asked);
  Track track{&series, term, std::log1p(asked.least ? margin : share_of_margin * margin)};
  for (std::size_t place = 0; place < series.points.size(); ++place) {
    const JudgedRatio* point = series.points[place];
    if (point == nullptr || !point->disturbances.empty()) continue;
    const bool lost = point->verdict == Verdict::fail &&
                      (term == Term::ratio || point->above() == (term == Term::numerator));
    track.readings.push_back(
        {std::log(level_of(*point, term)), seconds_of(timeline.runs[place]->date).value_or(0),
         !track.places.empty() && timeline.altered(track.places.back(), place), lost});
    track.places.push_back(place);
  }
  track.noise = noise_in(track.readings);
  return track;
}

// Arms of one pace share a host, so one that looks quieter than most of them has been lucky.
void pool_noise(std::vector<Track>& arms) {
  std::map<double, std::vector<double>> by_pace;
  for (const Track& arm : arms) by_pace[arm.least].push_back(arm.noise);
  for (Track& arm : arms) {
    if (arm.series->arm(arm.term).part == Part::other) continue;
    arm.noise = std::max(arm.noise, median(by_pace[arm.least]));
  }
}

LevelChange change_of(const Track& track, const Shift& shift, const Timeline& timeline) {
  const Series& series = *track.series;
  const auto run = [&](std::size_t reading) { return timeline.runs[track.places[reading]]; };
  const JudgedRun* before = run(shift.from);
  const JudgedRun* after = run(shift.to);
  LevelChange change{series.arm(track.term).name,
                     track.term == Term::ratio ? series.arm(Term::denominator).name : "",
                     series.arm(track.term).part,
                     series.key.size,
                     {series.scenario->name},
                     std::expm1(shift.amount),
                     shift.gradual,
                     std::min(before->date, after->date),
                     std::max(before->date, after->date)};
  const auto differences = changes(before->facts, after->facts);
  if (!shift.gradual) {
    change.with = timeline.telling(differences);
    if (!same_driver(before->facts, after->facts)) change.driver = driver_name(after->facts);
  }
  for (const FactChange& difference : differences) {
    if (std::ranges::count(change.with, difference.key, &FactChange::key) == 0)
      change.meanwhile.push_back(difference.key);
  }
  return change;
}

// Where versions took turns, one era's last run is no neighbour of the next one's first. Each such
// era is then searched alone, and held against the runs that were made just before and after its
// own.
std::vector<Shift> shifts_in(const Track& track, const Timeline& timeline) {
  const auto& readings = track.readings;
  const auto era = [&](std::size_t reading) { return timeline.eras[track.places[reading]]; };
  std::vector<std::size_t> order(readings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t reading) -> const std::string& {
    return timeline.runs[track.places[reading]]->date;
  });
  std::map<std::size_t, std::pair<Shift, std::vector<double>>> arrivals;
  for (std::size_t index = 1; index < order.size(); ++index) {
    const auto [from, to] = std::minmax(order[index - 1], order[index]);
    if (era(from) == era(to)) continue;
    auto& [step, amounts] = arrivals[era(to)];
    if (amounts.empty()) step = {from, to};
    if (era(from) == era(step.from)) amounts.push_back(readings[to].value - readings[from].value);
  }
  std::vector<Shift> found;
  std::size_t first = 0;
  const auto search_up_to = [&](std::size_t end) {
    const auto part = std::span(readings).subspan(first, end - first);
    for (const Shift& shift : find_shifts({part.begin(), part.end()}, track.least, track.noise)) {
      found.push_back({first + shift.from, first + shift.to, shift.amount, shift.gradual});
    }
    first = end;
  };
  for (const auto& [number, arrival] : arrivals) {
    const auto& [step, amounts] = arrival;
    if (step.from + 1 == step.to) continue;
    search_up_to(step.to);
    const double bar = std::max(track.least, track.noise) * (amounts.size() < least_runs ? 2 : 1);
    if (std::abs(median(amounts)) >= bar) found.push_back({step.from, step.to, median(amounts)});
  }
  search_up_to(readings.size());
  return found;
}

// A change is told once: for all the scenarios that have its arm, and for the arm before its ratio.
void add_change(std::vector<LevelChange>& all, LevelChange change) {
  for (LevelChange& known : all) {
    if (known.size != change.size || known.gradual != change.gradual || known.to < change.from ||
        change.to < known.from || !known.against.empty()) {
      continue;
    }
    // Versions that take turns each see what happens to the machine.
    const bool again = known.overlaps(change.from, change.to) && known.driver == change.driver;
    const bool alike =
        known.arm == change.arm && known.change * change.change > 0 &&
        (again || known.scenarios.back() != change.scenarios[0] || !change.against.empty());
    if (alike) add_once(known.scenarios, change.scenarios[0]);
    if (alike || known.arm == change.against) return;
  }
  all.push_back(std::move(change));
}

// With only its ends, a drift would read as a step. These runs are spread evenly in time, so that
// the same ones are chosen again once the others have gone.
void add_waypoints(const RunList& runs, const LevelChange& drift, RunList& kept) {
  constexpr double parts = 16;
  const double whole = seconds_between(drift.from, drift.to).value_or(0);
  double next = 0;
  for (const JudgedRun* run : runs) {
    const double elapsed = seconds_between(drift.from, run->date).value_or(-1);
    if (elapsed < next || elapsed >= whole) continue;
    kept.push_back(run);
    next = (std::floor(elapsed / whole * parts) + 1) * whole / parts;
  }
}

// The newest few of these runs. One that broke is left out, since it says nothing about speed.
std::vector<JudgedRun> newest_sound(const RunList& runs) {
  std::vector<JudgedRun> side;
  for (auto run = runs.rbegin(); run != runs.rend() && side.size() < usual_runs; ++run) {
    if ((*run)->verdict != Verdict::error) side.insert(side.begin(), **run);
  }
  return side;
}

}  // namespace

std::vector<RunList> eras_of(const RunList& runs) {
  std::vector<RunList> stretches;
  std::vector<RunList> versions;
  for (const JudgedRun* run : runs) {
    const auto fits = [&](const RunList& era) { return same_versions(era.back(), run); };
    if (stretches.empty() || !fits(stretches.back())) stretches.emplace_back();
    stretches.back().push_back(run);
    const auto known = std::ranges::find_if(versions, fits);
    (known == versions.end() ? versions.emplace_back() : *known).push_back(run);
  }
  const bool turns = stretches.size() > std::max(2 * versions.size(), runs.size() / 3);
  return turns ? versions : stretches;
}

History read_history(const RunList& runs, const Tolerance& tolerance) {
  if (runs.size() < 2) return {};
  const Timeline timeline(runs);
  const auto all = series_of(timeline.runs);
  std::vector<Track> tracks;
  std::map<std::tuple<std::string, std::string, RatioKey>, std::size_t> known;
  std::vector<Track> ratios;
  for (const Series& series : all) {
    Track ratio = track_of(series, Term::ratio, timeline, tolerance);
    bool cancels = true;
    for (const Term term : {Term::numerator, Term::denominator}) {
      const auto [place, added] = known.try_emplace({series.scenario->name,
                                                     series.arm(term).name,
                                                     {"", series.key.size, series.key.revision}},
                                                    tracks.size());
      if (added) tracks.push_back(track_of(series, term, timeline, tolerance));
      cancels = cancels && tracks[place->second].noise > 2 * std::max(ratio.noise, ratio.least) &&
                series.last->host_scale > 0;
    }
    if (cancels) ratios.push_back(std::move(ratio));
  }
  pool_noise(tracks);

  History history;
  for (std::size_t place = 1; place < runs.size(); ++place) {
    if (timeline.altered(place - 1, place))
      history.alterations.push_back(timeline.runs[place]->date);
  }
  std::vector<double> link;
  for (const Track& arm : tracks) {
    if (arm.series->arm(arm.term).part == Part::link) link.push_back(std::expm1(arm.noise));
  }
  if (!link.empty() && median(link) > tolerance.least.value_or(default_tolerance)) {
    history.link_noise = median(link);
  }
  tracks.insert(tracks.end(), ratios.begin(), ratios.end());
  for (const Track& track : tracks) {
    for (const Shift& shift : shifts_in(track, timeline)) {
      add_change(history.changes, change_of(track, shift, timeline));
    }
  }
  std::ranges::stable_sort(history.changes, {}, &LevelChange::from);
  return history;
}

std::optional<Comparison> latest_change(const RunList& runs, const History& history,
                                        const Tolerance& tolerance, bool strict) {
  auto eras = eras_of(runs);
  const bool upgraded = eras.size() > 1;
  if (!upgraded) eras = {{runs.begin(), runs.end() - 1}, {runs.back()}};
  const auto after = newest_sound(eras.back());
  std::vector<JudgedRun> before;
  // Between an upgrade and its reboot every run breaks, and those runs may be an era of their own.
  for (auto era = eras.rbegin() + 1; era != eras.rend() && before.empty(); ++era) {
    before = newest_sound(*era);
  }
  if (before.empty() || after.empty()) return std::nullopt;
  for (const LevelChange& change : history.changes) {
    if (upgraded && change.overlaps(before.front().date, after.back().date) &&
        (change.gradual || !change.overlaps(before.back().date, eras.back().front()->date)) &&
        change.driver.empty()) {
      return std::nullopt;
    }
  }
  Comparison comparison = compare(before, after, tolerance, strict);
  if (comparison.ratios.empty() && comparison.entries.empty()) return std::nullopt;
  return comparison;
}

RunList month_ends(const RunList& runs) {
  std::map<std::string, const JudgedRun*> last;
  const auto month = [](const JudgedRun* run) {
    return run->date.substr(0, run->date.find('-') + 3);
  };
  for (const JudgedRun* run : runs) {
    if (run->verdict != Verdict::error && run->verdict != Verdict::skipped) last[month(run)] = run;
  }
  RunList kept;
  for (const auto& [name, run] : last) {
    if (name != month(runs.back())) kept.push_back(run);
  }
  return kept;
}

RunList witnesses_of(const RunList& runs, const History& history) {
  std::set<std::ptrdiff_t> edges;
  const auto add_edge_before = [&](const std::string& date) {
    edges.insert(std::ranges::lower_bound(runs, date, {}, &JudgedRun::date) - runs.begin());
  };
  std::ranges::for_each(history.alterations, add_edge_before);
  RunList kept;
  for (const LevelChange& change : history.changes) {
    if (change.gradual) add_waypoints(runs, change, kept);
    add_edge_before(change.to);
    edges.insert(std::ranges::upper_bound(runs, change.from, {}, &JudgedRun::date) - runs.begin());
  }
  constexpr auto reach = static_cast<std::ptrdiff_t>(least_runs);
  for (std::ptrdiff_t place = 0; place < std::ssize(runs); ++place) {
    if (edges.upper_bound(place - reach) != edges.upper_bound(place + reach)) {
      kept.push_back(runs[static_cast<std::size_t>(place)]);
    }
  }
  return kept;
}

}  // namespace umgate
