#include "judge/pair_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "judge/margins.hpp"
#include "judge/outcome.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// In standard deviations: how far the judged side's stalls may outnumber the baseline's in a pair.
constexpr double stall_allowance = 2;

// The sides go first in alternate rounds, and the second may find the link awake or a cache warm.
// That would split the quotients into two heaps, between which their median would jump.
std::vector<double> without_order_effect(std::vector<double> quotients) {
  std::array<std::vector<double>, 2> by_order;
  for (std::size_t round = 0; round < quotients.size(); ++round) {
    by_order.at(round % 2).push_back(quotients[round]);
  }
  const double effect = std::sqrt(median(by_order[0]) / median(by_order[1]));
  for (std::size_t round = 0; round < quotients.size(); ++round) {
    quotients[round] *= round % 2 == 0 ? 1 / effect : effect;
  }
  return quotients;
}

// A median does not see a loss in a minority of rounds. With no change, either side is as likely to
// be the one that stalls, unless the CPU sets the pace.
double excess_of_stalls(const JudgedRatio& row, const std::vector<double>& quotients) {
  if (!pace_of(row, row.numerator.part).never_stalls) return 0;
  const auto own = std::ranges::count_if(quotients, [](double one) { return one > stall_factor; });
  const auto other =
      std::ranges::count_if(quotients, [](double one) { return one < 1 / stall_factor; });
  return own > other ? static_cast<double>(own - other) / std::sqrt(own + other) : 0;
}

// The levels' range without its exceptions, widened to what the rounds themselves leave open.
Estimate estimate_over(std::vector<double> levels, const std::vector<double>& rounds) {
  std::ranges::sort(levels);
  const std::size_t exceptions =
      (std::max(levels.size(), confirming_pairs) - confirming_pairs) / pairs_per_exception;
  const Interval open = sequential_median(rounds).span();
  return {median(levels),
          Interval{std::min(levels[exceptions], open.low),
                   std::max(levels[levels.size() - 1 - exceptions], open.high)},
          rounds.size()};
}

std::string finding_text(const JudgedRatio& row, const std::string& baseline, bool stalls) {
  const auto percent = [](double factor) { return 100 * (factor - 1); };
  const Interval span = row.estimate.span();
  return fmt::format("{}{:+.1f}% against {} ({:+.1f}% to {:+.1f}% in {}): {}, was {}{}",
                     stalls ? "it stalls more often; its median is " : "",
                     percent(row.estimate.value), baseline, percent(span.low), percent(span.high),
                     counted(row.pairs.value_or(0), "pair"), time_text(row.numerator.seconds.value),
                     time_text(row.denominator.seconds.value),
                     row.disturbances.empty() ? "" : "; disturbed: " + join(row.disturbances));
}

// `outcome_of` says on which side of the tolerance most pairs lie. Noise that is wider than the
// tolerance can put them on either, so this says whether they agree well enough to be believed.
bool is_borne_out(const JudgedRatio& row, Verdict verdict, double tolerance, bool by_sample) {
  const Interval span = row.estimate.span();
  const bool confirmed = row.pairs >= confirming_pairs;
  if (verdict == Verdict::fail) {
    return confirmed && (span.low > 1 + tolerance / 2 ||
                         excess_of_stalls(row, row.rounds) > 2 * stall_allowance);
  }
  if (confirmed) return span.high <= 1 + 2 * tolerance;
  // A few pairs do not show how far pairs differ, so their range has to leave room for that.
  return by_sample && std::abs(row.estimate.value - 1) <= tolerance / 2 &&
         span.high <= 1 + 1.5 * tolerance;
}

// Whether more rounds in the newest pair, which cost far less than a fresh one, could tell more.
bool wants_rounds(const JudgedRatio& row, const std::vector<double>& newest, double tolerance) {
  const double stalls = excess_of_stalls(row, newest);
  if (stalls > stall_allowance) return false;
  // Even one stall is followed up, for as many rounds as show whether more are coming.
  if (newest.size() < rounds_that_show_stalls ? excess_of_stalls(row, row.rounds) > 0 : stalls > 1)
    return true;
  const auto [low, high] = sequential_median(newest).span();
  return row.verdict == Verdict::inconclusive && low <= 1 + tolerance && high >= 1 - tolerance &&
         high - low > 2 * tolerance;
}

}  // namespace

bool decide_by_pairs(JudgedRatio& row, std::vector<Measurement> seen, const Attempt& attempt,
                     const std::string& baseline) {
  const OtherSide& side = attempt.against.value();
  const bool steady = pace_of(row, row.numerator.part).never_stalls;
  const double tolerance = std::max(side.terms.tolerance, steady ? 0 : side.terms.host_tolerance);
  const Bound bound{row.id, Limit{{std::nullopt, 1 + tolerance}, Basis::stated, baseline},
                    std::nullopt, attempt.size};
  std::vector<double> levels;
  for (Measurement& pair : seen) {
    pair.rounds = without_order_effect(std::move(pair.rounds));
    pair.estimate.value = levels.emplace_back(median(pair.rounds));
    row.rounds.insert(row.rounds.end(), pair.rounds.begin(), pair.rounds.end());
  }
  auto standings = standings_of(row, seen, bound, {});
  for (std::size_t index = 0; index < seen.size(); ++index) {
    if (excess_of_stalls(row, seen[index].rounds) <= stall_allowance) continue;
    standings[index].kind =
        seen[index].disturbances.empty() ? Standing::lasting_miss : Standing::disturbed;
  }
  const Outcome outcome = outcome_of(standings, Evidence::runs);

  row.bound = bound;
  row.pairs = seen.size();
  row.estimate = estimate_over(levels, row.rounds);
  row.disturbances = seen[outcome.shown].disturbances;
  const double high = row.estimate.span().high;
  row.verdict = is_borne_out(row, outcome.verdict, tolerance, side.why_by_process.empty())
                    ? outcome.verdict
                    : Verdict::inconclusive;
  if (row.verdict == Verdict::pass && high < 1 / (1 + tolerance)) row.verdict = Verdict::improved;
  if (row.verdict == Verdict::fail) {
    row.loss = Loss{true, row.denominator.seconds.value, row.numerator.seconds.value};
  }
  row.could_miss = row.loss ? tolerance : std::max(tolerance, high - 1);
  if (row.verdict != Verdict::pass) {
    row.note = finding_text(row, baseline, excess_of_stalls(row, row.rounds) > stall_allowance);
  }
  return wants_rounds(row, seen.back().rounds, tolerance);
}

// Code on the CPU can be slow for the whole life of one process: pointer queries have taken half as
// long again. Such a baseline hides a loss of the same size, which only a second pair can show.
bool wants_fresh_pair(const JudgedRatio& row) {
  constexpr std::array may_be_code = {Part::calls, Part::host, Part::allocation, Part::other};
  return row.verdict == Verdict::inconclusive ||
         (row.pairs == 1U && std::ranges::count(may_be_code, row.numerator.part) > 0);
}

}  // namespace umgate
