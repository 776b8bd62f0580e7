#include "judge/decision.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "judge/margins.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// What one criterion makes of all the processes.
struct Decision {
  Verdict verdict;
  // The place of the process to show.
  std::size_t process;
  std::string note;
  Remedy remedy = Remedy::none;
  bool outvoted = false;
  std::optional<Loss> loss = {};
};

// The processes' standings, counted. A miss that a later good process has cleared has no vote.
class Tally {
 public:
  Tally(const std::vector<Standing>& standings, bool in_order) : standings_(&standings) {
    for (std::size_t index = 0; index < standings.size(); ++index) {
      const Standing& standing = standings[index];
      last_[standing.kind] = index;
      if (standing.good() || standing.missed()) newest_vote_ = index;
      if (standing.missed()) ++misses;
      const bool cleared = in_order && standing.may_pass &&
                           std::any_of(standings.begin() + static_cast<std::ptrdiff_t>(index),
                                       standings.end(), std::mem_fn(&Standing::good));
      if (cleared) continue;
      ++votes_[standing.kind];
      if (standing.missed() && !standing.may_pass) ++lasting_misses;
    }
  }

  [[nodiscard]] std::size_t votes(Standing::Kind kind) const { return votes_.at(kind); }
  [[nodiscard]] std::size_t last(Standing::Kind kind) const { return last_.at(kind); }
  [[nodiscard]] std::size_t green() const {
    return votes(Standing::inside) + votes(Standing::gain);
  }
  [[nodiscard]] std::size_t red() const { return votes(Standing::above) + votes(Standing::below); }
  [[nodiscard]] Standing::Kind side() const {
    return votes(Standing::above) >= votes(Standing::below) ? Standing::above : Standing::below;
  }
  // Whether a miss or a busy host follows the last good process.
  [[nodiscard]] bool ends_badly() const {
    return (*standings_)[newest_vote_].missed() || last(Standing::busy_host) > newest_vote_;
  }
  [[nodiscard]] std::size_t newest_vote() const { return newest_vote_; }

  // Cleared or not.
  std::size_t misses = 0;
  // Those that no passing load on the host could have caused.
  std::size_t lasting_misses = 0;

 private:
  const std::vector<Standing>* standings_;
  std::array<std::size_t, Standing::busy_host + 1> votes_{};
  std::array<std::size_t, Standing::busy_host + 1> last_{};
  std::size_t newest_vote_ = 0;
};

// The places of the processes that have a say. Two kinds have none.
//
// A ratio that is back at its level would have ended the wait, had it been alone in its scenario.
// So while the wait goes on for another ratio, a passing miss leaves it where it stood. Otherwise
// all of a scenario's ratios would have to be good at once, which a busy host seldom allows.
//
// Some hosts are faster than usual for a moment, which makes a real loss look like the usual level,
// and a long wait is sure to meet such a moment. So a confirmed miss has passed only once a process
// matches the calibration's best run, or several in a row are good.
std::vector<std::size_t> processes_that_count(const std::vector<Standing>& standings,
                                              const std::vector<Observation>& observations,
                                              const Bound& bound) {
  constexpr std::size_t lasting_return = 4;
  std::vector<std::size_t> places;
  std::vector<Standing> open_misses;
  std::size_t good_in_a_row = 0;
  for (std::size_t place = 0; place < standings.size(); ++place) {
    const Standing& standing = standings[place];
    const Measurement& seen = observations[place].seen;
    good_in_a_row = standing.good() ? good_in_a_row + 1 : 0;
    const bool settled = !places.empty() && standings[places.back()].good();
    const bool only_a_moment = standing.good() && open_misses.size() >= 2 &&
                               good_in_a_row < lasting_return &&
                               !matches_best_run(seen, bound, open_misses.back());
    if (seen.while_waiting && (only_a_moment || (settled && standing.may_pass))) continue;
    places.push_back(place);
    if (standing.good()) open_misses.clear();
    if (standing.missed() && standing.may_pass) open_misses.push_back(standing);
  }
  return places;
}

Decision decide_by(const std::vector<Standing>& standings, const Measurement& last, bool in_order) {
  const Tally tally(standings, in_order);
  const std::size_t all = standings.size();
  const Standing& newest = standings.back();
  const std::string outside = fmt::format("outside in {} of {} processes", tally.misses, all);
  if (tally.green() > tally.red() && !(in_order && tally.ends_badly())) {
    const bool gain = tally.votes(Standing::gain) > tally.votes(Standing::inside);
    return {gain ? Verdict::improved : Verdict::pass,
            tally.last(gain ? Standing::gain : Standing::inside),
            tally.misses > 0 ? outside + ", so not confirmed" : "", Remedy::none, tally.misses > 0};
  }
  const bool wait = in_order && newest.may_pass;
  const std::size_t against = tally.votes(tally.side());
  const bool lasts = !in_order || tally.green() == 0 || tally.lasting_misses > tally.green();
  // On a host that is visibly busy for most of the wait, the few other misses prove little.
  const bool mostly_busy =
      in_order && tally.lasting_misses < 2 && tally.votes(Standing::busy_host) > against;
  if (against >= 2 && against > tally.green() && lasts && !mostly_busy) {
    return {Verdict::fail, tally.last(tally.side()), outside,
            wait && tally.lasting_misses < 2 ? Remedy::waiting : Remedy::none};
  }
  if (newest.kind == Standing::disturbed) {
    return {Verdict::inconclusive, all - 1, "measured while disturbed: " + join(last.disturbances)};
  }
  const Remedy remedy = wait ? Remedy::waiting : Remedy::fresh_process;
  if (tally.votes(Standing::busy_host) > 0) {
    return {Verdict::inconclusive, tally.last(Standing::busy_host),
            "probably another job or virtual machine on the host", remedy};
  }
  // A live run always confirms. A stored one that is judged by other bounds no longer can.
  if (all == 1 && newest.missed())
    return {Verdict::fail, 0, "measured in one process only", remedy};
  if (tally.misses == 0) {
    return {Verdict::inconclusive, all - 1, "the interval still crossed a bound at the last sample",
            remedy};
  }
  return {Verdict::inconclusive, tally.ends_badly() ? tally.newest_vote() : all - 1,
          fmt::format("outside in only {} of {} processes", tally.misses, all), remedy};
}

// Says what a reader of the ratio's value and range could not otherwise make sense of.
std::string full_note(const JudgedRatio& ratio, std::string note) {
  const Bound& bound = ratio.bound.value();
  const bool by_fast_tenth = ratio.fast && bound.baseline() != nullptr && bound.baseline()->fast;
  const Range range = bound.range();
  const Interval span = ratio.estimate.span();
  if (ratio.verdict == Verdict::pass && note.empty()) {
    if (by_fast_tenth && !range.holds(ratio.estimate.value)) {
      note = "the median is outside the bound, which is on the fast tenth";
    } else if (!by_fast_tenth && !(range.holds(span.low) && range.holds(span.high))) {
      note = "the interval crosses a bound, but neither arm is slower than calibrated";
    }
  }
  if (!ratio.estimate.interval) note = "judged on its value: too few samples for an interval";
  if (!needs_attention(ratio.verdict)) return note;
  if (ratio.loss && ratio.loss->shared) note += "; both arms are slower, so the ratio itself held";
  if (const auto host = host_slowdown(ratio, bound)) {
    note +=
        fmt::format("; the host's memory was {:.0f}% slower than calibrated", 100 * (*host - 1));
  }
  return note;
}

// A confirmed failure ends the matter. Otherwise a fresh process comes before any waiting.
Remedy remedy_for(const std::vector<Decision>& decisions) {
  Remedy remedy = Remedy::none;
  for (const Decision& decision : decisions) {
    if (decision.verdict == Verdict::fail && decision.remedy == Remedy::none) return Remedy::none;
    if (remedy != Remedy::fresh_process && decision.remedy != Remedy::none)
      remedy = decision.remedy;
  }
  return remedy;
}

}  // namespace

std::vector<Criterion> criteria_of(const Bounds::Match& match, const Bounds& bounds) {
  std::vector<Criterion> criteria;
  for (const Bound& bound : match.bounds) {
    Criterion& criterion = criteria.emplace_back(Criterion{bound});
    for (const auto& file : bounds.files) {
      if (file->calibration && file->path == bound.file)
        criterion.calibrated = &file->calibration->facts;
    }
  }
  return criteria;
}

JudgedRatio decide(JudgedRatio ratio, std::vector<Observation> observations,
                   const std::vector<Criterion>& criteria, bool in_order) {
  std::vector<Decision> decisions;
  for (const auto& [bound, calibrated] : criteria) {
    std::vector<Standing> standings;
    standings.reserve(observations.size());
    for (const auto& [seen, facts] : observations) {
      standings.push_back(standing_of(
          ratio, seen, bound,
          calibrated != nullptr ? circumstances_of(*calibrated, *facts) : Circumstances()));
    }
    const auto places = processes_that_count(standings, observations, bound);
    std::vector<Standing> counted;
    counted.reserve(places.size());
    for (const std::size_t place : places) counted.push_back(standings[place]);
    Decision& decision =
        decisions.emplace_back(decide_by(counted, observations.back().seen, in_order));
    // A level that came back now and then may be a busy host after all.
    const bool came_back = std::ranges::count_if(standings, &Standing::good) >
                           std::ranges::count_if(counted, &Standing::good);
    if (came_back && decision.verdict == Verdict::fail && decision.remedy == Remedy::waiting) {
      decision.verdict = Verdict::inconclusive;
      decision.note = "it was back at its level only for moments";
    }
    decision.process = places[decision.process];
    decision.loss = standings[decision.process].loss;
    if (bound.baseline() != nullptr) {
      const double margin = margin_factor(bound) - 1;
      ratio.margin = std::min(ratio.margin.value_or(margin), margin);
    }
  }
  const auto gravest = std::ranges::min_element(decisions, GravestFirst(), &Decision::verdict);
  const bool bounded = gravest != decisions.end();
  static_cast<Measurement&>(ratio) =
      observations.at(bounded ? gravest->process : observations.size() - 1).seen;
  ratio.processes.clear();
  for (std::size_t index = 0; observations.size() > 1 && index < observations.size(); ++index) {
    Measurement& kept = ratio.processes.emplace_back(std::move(observations[index].seen));
    kept.rounds = kept.numerator.samples = kept.denominator.samples = std::vector<double>();
  }
  ratio.verdict = Verdict::reported;
  if (!bounded) return ratio;
  ratio.verdict = gravest->verdict;
  ratio.bound = criteria[static_cast<std::size_t>(gravest - decisions.begin())].bound;
  ratio.loss = gravest->loss;
  ratio.outvoted = gravest->outvoted;
  ratio.remedy = remedy_for(decisions);
  ratio.note = full_note(ratio, gravest->note);
  return ratio;
}

}  // namespace umgate
