// Noise is read from the side before, and the side after counts only through the order of its
// values. Slowing a value after can therefore never widen a margin, or improve a verdict.

#include "judge/entry_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "judge/margins.hpp"
#include "judge/outcome.hpp"

namespace umgate {
namespace {

// The chance that noise fails any entry at all, which is divided among the entries; and the chance
// that one stored entry's loss is greater than its range says.
constexpr double false_alarm_rate = 0.01;
constexpr double oversight_rate = 0.05;

// Repetitions share their process and its moment, so several runs count as one value each.
std::vector<double> levels_of(const RunCosts& runs) {
  std::vector<double> levels = runs.size() == 1 ? runs.front() : std::vector<double>();
  if (runs.size() > 1) std::ranges::transform(runs, std::back_inserter(levels), median);
  std::ranges::sort(levels);
  return levels;
}

Scatter scatter_before(const SharedFigure& entry) {
  std::vector<double> levels = levels_of(entry.before);
  if (levels.size() == 1) return entry.recorded;
  // A few values that were held up would widen the margin until it hid a real loss.
  const double level = median(levels);
  const double far = level + std::max(std::log(1.1), 5 * (level - levels.front()));
  for (std::size_t spare = levels.size() / 3; spare > 0 && levels.back() > far; --spare)
    levels.pop_back();
  const auto count = static_cast<double>(levels.size());
  const double mean = std::accumulate(levels.begin(), levels.end(), 0.0) / count;
  double squares = 0;
  for (const double value : levels) squares += (value - mean) * (value - mean);
  return {std::sqrt(squares / (count - 1)), count - 1};
}

// The more alike the entries' noises are, the more degrees of freedom they lend each other. This is
// the moment estimate for variances that are drawn from one inverse chi-squared distribution.
Scatter scatter_to_borrow(const std::vector<Scatter>& known) {
  const auto count = static_cast<double>(known.size());
  std::vector<double> deviations;
  double second = 0;
  double fourth = 0;
  for (const auto& [deviation, freedom] : known) {
    deviations.push_back(deviation);
    second += std::pow(deviation, 2) / count;
    fourth += std::pow(deviation, 4) / (1 + 2 / freedom) / count;
  }
  const double excess = second > 0 ? fourth / (second * second) - 1 : 0;
  return {quantile_of(deviations, 0.75), std::min(excess > 0 ? 4 + 2 / excess : count, count - 1)};
}

// What the entries say about each other's noise.
struct Company {
  // Each entry's share of the false alarms.
  double chance;
  Scatter usual = {};
  // How far noise moves a change. Noise moves entries both ways, so the faster ones show it.
  double drift = 0;

  explicit Company(const std::vector<SharedFigure>& entries)
      : chance(false_alarm_rate / static_cast<double>(entries.size())) {
    constexpr double freedom_of_drift = 8;
    constexpr std::size_t fewest_to_show_drift = 20;
    std::vector<Scatter> known;
    std::vector<double> changes;
    for (const SharedFigure& entry : entries) {
      if (const Scatter own = scatter_before(entry); own.freedom > 0) known.push_back(own);
      changes.push_back(median(levels_of(entry.after)) - median(levels_of(entry.before)));
    }
    if (!known.empty()) usual = scatter_to_borrow(known);
    if (changes.size() < fewest_to_show_drift) return;
    const Scatter between{std::max(0.0, -quantile_of(changes, 0.16)), freedom_of_drift};
    drift = between.reach(chance);
  }

  // A few runs say little about an entry's noise, and the others help to bound it.
  [[nodiscard]] double reach(Scatter own, double rate) const {
    const Scatter helped{std::max(own.deviation, usual.deviation), own.freedom + usual.freedom};
    return std::min(own.reach(rate), helped.reach(rate));
  }
};

// How the side after differs from the baseline.
struct EntryChange {
  double baseline = 0;
  std::vector<double> of_runs = {};
  double typical = 0;
  // The two ends that noise leaves open.
  Interval range = {-HUGE_VAL, HUGE_VAL};
  // What noise explains in a single run.
  double run_noise = 0;
};

// A turn's level is the value that this share of its repetitions is under.
EntryChange change_in_turns(const SharedFigure& entry, double share, const Company& company) {
  EntryChange change;
  std::vector<double> before;
  for (std::size_t turn = 0; turn < entry.after.size(); ++turn) {
    before.push_back(quantile_of(entry.before[turn], share));
    change.of_runs.push_back(quantile_of(entry.after[turn], share) - before.back());
  }
  change.baseline = median(before);
  change.typical = median(change.of_runs);
  if (const auto of_all = sequential_median(change.of_runs, company.chance).interval)
    change.range.low = of_all->low;
  if (const auto alone = sequential_median(change.of_runs).interval)
    change.range.high = alone->high;
  return change;
}

EntryChange change_apart(const SharedFigure& entry, const Company& company) {
  // The deviation of the change after so many runs, as a multiple of one run's.
  const auto scale = [&](std::size_t runs) {
    const auto of_median = [](std::size_t count) {
      return (count < 3 ? 1 : 1.4) / static_cast<double>(count);
    };
    return std::sqrt(of_median(entry.before.size()) + of_median(runs));
  };
  const Scatter own = scatter_before(entry);
  const double usual = company.reach(own, oversight_rate);
  // One run before cannot show how far one run differs from the next. The other entries can, but
  // they excuse only so much in an entry that was measured once.
  const double drift = std::min(company.drift, own.freedom > 0 ? HUGE_VAL : std::log(1.25));
  const double rare = std::max(company.reach(own, company.chance) * scale(entry.after.size()),
                               entry.before.size() == 1 ? drift : 0);
  const std::vector<double> levels = levels_of(entry.after);
  const std::size_t quarter = (levels.size() + 1) / 4;
  const double baseline = median(levels_of(entry.before));
  EntryChange change{baseline, {}, median(levels) - baseline};
  for (const auto& run : entry.after) change.of_runs.push_back(median(run) - baseline);
  change.range = {std::min(change.typical - rare, levels[quarter] - baseline),
                  std::max(change.typical + usual * scale(entry.after.size()),
                           levels[levels.size() - 1 - quarter] - baseline)};
  // Where both sides have slow runs and usual ones, chance may have given this side more slow ones.
  if (entry.before.size() > 1 && median(levels) <= levels_of(entry.before).back())
    change.range.low =
        std::min(change.range.low, levels.front() - baseline - std::log1p(entry.tolerance));
  change.run_noise = usual * scale(1);
  return change;
}

// Whether more values stall than chance and a few strays explain.
bool stalls_more(const SharedFigure& entry, double baseline) {
  const auto tally = [&, stall = baseline + std::log(stall_factor)](const RunCosts& runs) {
    std::pair<double, double> stalled_and_all;
    for (const auto& run : runs) {
      for (const double value : run) stalled_and_all.first += value > stall ? 1 : 0;
      stalled_and_all.second += static_cast<double>(run.size());
    }
    return stalled_and_all;
  };
  const auto [then, of_then] = tally(entry.before);
  const auto [now, of_now] = tally(entry.after);
  const double expected = then / of_then * of_now;
  return now > expected + 4 * std::sqrt(expected) + std::max(1.0, of_now / 20);
}

EntryOutcome entry_outcome(const SharedFigure& entry, const EntryChange& seen) {
  const auto& [baseline, of_runs, change, range, run_noise] = seen;
  const double tolerance = std::log1p(entry.tolerance);
  const double twice = std::log1p(2 * entry.tolerance);
  std::vector<Standing> standings;
  standings.reserve(of_runs.size());
  for (const double run : of_runs) {
    standings.push_back(
        {run > std::max(tolerance, run_noise) ? Standing::lasting_miss : Standing::inside});
  }
  const Outcome vote = outcome_of(standings, Evidence::runs);

  EntryOutcome outcome{Verdict::inconclusive, vote.note, baseline, change};
  // The range of turns is itself a vote, and a sure one however noisy each turn is. It must clear
  // half the tolerance, or turns that stop at will would sooner or later fail a small loss.
  if (entry.paired ? change > tolerance && range.low > tolerance / 2
                   : vote.verdict == Verdict::fail && range.low > 0) {
    outcome = {Verdict::fail, "", baseline, change};
  } else if (change > tolerance) {
    outcome.note = "noise could explain the loss";
  } else if (range.high > twice) {
    outcome.note = "noise leaves a loss of twice the tolerance open";
    const auto slow = std::ranges::count_if(standings, std::not_fn(&Standing::good));
    if (slow > 0 && !entry.paired)
      outcome.note += fmt::format(", and {} of {} runs were slower", slow, standings.size());
  } else if (stalls_more(entry, baseline)) {
    outcome.note = "it stalls more often than before";
  } else if (is_green(vote.verdict)) {
    outcome.verdict = change < -tolerance && range.high < 0 ? Verdict::improved : Verdict::pass;
  }
  const double noise = range.high - change;
  if (entry.paired ? std::isfinite(noise) : scatter_before(entry).freedom > 0)
    outcome.range = {std::isfinite(range.low) ? range.low : change - noise, range.high};
  // A loss may hide in the noise. Sides that were measured apart may also owe a gain to a slow
  // spell before, and then a loss of as much would have passed too.
  const double bound = is_green(outcome.verdict) ? std::min(tolerance, twice - noise) : tolerance;
  outcome.could_miss = bound + std::max(noise, entry.paired ? 0 : -change);
  return outcome;
}

// A neighbour only ever adds time, so the fast tenth is far steadier than the median. It would hide
// a loss in most repetitions, though, so the median can still fail an entry or hold back its pass.
EntryOutcome outcome_in_turns(const SharedFigure& entry, const Company& company) {
  EntryOutcome middle = entry_outcome(entry, change_in_turns(entry, 0.5, company));
  EntryOutcome fast = entry_outcome(entry, change_in_turns(entry, fast_share, company));
  fast.by_fast_tenth = entry.after.back().size() > 1;
  const bool lost = is_red(middle.verdict) ||
                    (is_green(fast.verdict) && middle.change > std::log1p(entry.tolerance));
  return lost && !is_red(fast.verdict) ? middle : fast;
}

}  // namespace

std::vector<EntryOutcome> judge_entries(const std::vector<SharedFigure>& entries) {
  std::vector<EntryOutcome> outcomes;
  if (entries.empty()) return outcomes;
  const Company company(entries);
  outcomes.reserve(entries.size());
  for (const SharedFigure& entry : entries) {
    outcomes.push_back(entry.paired ? outcome_in_turns(entry, company)
                                    : entry_outcome(entry, change_apart(entry, company)));
  }
  return outcomes;
}

}  // namespace umgate
