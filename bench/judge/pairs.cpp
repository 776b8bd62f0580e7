#include "judge/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <umgate/error.hpp>

#include "judge/coverage.hpp"
#include "judge/margins.hpp"
#include "judge/outcome.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// With no change, this many pairs are all slower less than 1 time in 100, however wide the noise.
constexpr std::size_t confirming_pairs = 7;
// This many more leave the odds as good with one pair that disagrees.
constexpr std::size_t pairs_per_exception = 4;
constexpr std::size_t most_pairs = confirming_pairs + 4 * pairs_per_exception;

// In standard deviations: how far the judged side's stalls may outnumber the baseline's in a pair.
constexpr double stall_allowance = 2;

// A row, and whether more rounds in its newest pair could change where that pair stands.
struct PairedRow {
  JudgedRatio row;
  bool wants_rounds = false;
};

// A driver library is tried by loading it into either side, and the question is always whether the
// newer one has lost something.
bool judges_other_side(const Attempt& attempt) {
  const auto& side = attempt.against;
  return side && !side->terms.keep_sides && has_newer_library(side->facts, attempt.facts);
}

std::string baseline_name(bool other_is_judged) {
  return other_is_judged ? "the older library" : "the other side";
}

// Adds the arm's samples to `arm`, and returns them by pair.
std::vector<std::vector<double>> samples_by_pair(const Attempt& attempt,
                                                 const std::vector<Sample>& samples,
                                                 const std::string& entry, JudgedArm& arm) {
  std::vector<std::vector<double>> pairs(attempt.processes.size());
  for (const Sample& sample : samples) {
    if (sample.name != entry) continue;
    arm.samples.push_back(checked_seconds(sample, attempt.path));
    arm.bytes = sample.bytes;
    pairs.at(sample.process).push_back(sample.seconds);
  }
  if (!arm.samples.empty()) arm.seconds = sequential_median(arm.samples);
  return pairs;
}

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

// `seen` has each pair that sampled the arm, with its quotients as the rounds.
void decide_row(const Attempt& attempt, std::vector<Measurement> seen, PairedRow& paired) {
  JudgedRatio& row = paired.row;
  const OtherSide& side = attempt.against.value();
  const bool steady = pace_of(row, row.numerator.part).never_stalls;
  const double tolerance = std::max(side.terms.tolerance, steady ? 0 : side.terms.host_tolerance);
  const std::string baseline = baseline_name(judges_other_side(attempt));
  const Bound bound{row.id, Limit{{std::nullopt, 1 + tolerance}, Basis::stated, baseline},
                    std::nullopt, attempt.size};
  std::vector<double> levels;
  for (Measurement& pair : seen) {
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
  paired.wants_rounds = wants_rounds(row, seen.back().rounds, tolerance);
}

// Its declared arms, and then those that only the other side has.
std::vector<ArmDeclaration> arms_of_both(const Attempt& attempt) {
  std::vector<ArmDeclaration> arms = attempt.scenario.arms;
  for (const Sample& sample : attempt.against.value().samples) {
    const std::string name = sample.name.substr(sample.name.find(':') + 1);
    if (std::ranges::count(arms, name, &ArmDeclaration::name) == 0) arms.push_back({name});
  }
  std::erase_if(arms, [](const ArmDeclaration& arm) { return arm.part == Part::constant; });
  return arms;
}

JudgedRatio begin_row(const Declaration& scenario, const ArmDeclaration& arm,
                      const std::string& baseline) {
  JudgedRatio row;
  row.id = scenario.name + ":" + arm.name;
  row.numerator = {arm.name, arm.part};
  row.denominator = {arm.name + " on " + baseline, arm.part};
  row.calibrated = false;
  row.pairs = 0;
  for (const auto& ratio : scenario.ratios) {
    if (ratio.host_bound && ratio.numerator.name == arm.name) row.host_scale = ratio.host_scale;
  }
  return row;
}

// An arm that is decided sits out the later pairs.
std::vector<Measurement> pairs_of(const Attempt& attempt, const std::string& id,
                                  const std::vector<std::vector<double>>& now,
                                  const std::vector<std::vector<double>>& was) {
  std::vector<Measurement> pairs;
  for (std::size_t index = 0; index < now.size(); ++index) {
    if (index > 0 && now[index].empty() && was[index].empty()) continue;
    Measurement& pair = pairs.emplace_back();
    std::ranges::transform(now[index], was[index], std::back_inserter(pair.rounds), std::divides());
    if (pair.rounds.size() < least_samples) {
      throw InputError(fmt::format("{}: entries are missing: pair {} has {} of {}",
                                   attempt.path.string(), index + 1,
                                   counted(pair.rounds.size(), "round"), id));
    }
    pair.rounds = without_order_effect(std::move(pair.rounds));
    pair.disturbances = attempt.processes[index].disturbances;
  }
  return pairs;
}

// It is not measured, and has no note, if neither side has the arm.
PairedRow paired_row(const Attempt& attempt, const ArmDeclaration& arm, bool strict) {
  const OtherSide& side = attempt.against.value();
  const bool turned = judges_other_side(attempt);
  PairedRow paired{begin_row(attempt.scenario, arm, baseline_name(turned))};
  JudgedRatio& row = paired.row;
  const auto now =
      samples_by_pair(attempt, turned ? side.samples : attempt.samples, row.id, row.numerator);
  const auto was =
      samples_by_pair(attempt, turned ? attempt.samples : side.samples, row.id, row.denominator);
  const bool lost = row.numerator.samples.empty();
  if (lost != row.denominator.samples.empty()) {
    row.note = lost != turned ? "only the other side measured it"
                              : "not compared: " +
                                    (side.absence.empty() ? "only this side has it" : side.absence);
    if (lost && strict) row.verdict = Verdict::fail;
  } else if (!lost) {
    decide_row(attempt, pairs_of(attempt, row.id, now, was), paired);
  }
  return paired;
}

std::vector<JudgedRatio> paired_rows(const Attempt& attempt, bool strict) {
  std::vector<JudgedRatio> rows;
  if (!attempt.against) return rows;
  for (const ArmDeclaration& arm : arms_of_both(attempt)) {
    JudgedRatio row = paired_row(attempt, arm, strict).row;
    if (row.measured() || !row.note.empty()) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

void add_paired_rows(const Attempt& attempt, bool strict, JudgedScenario& judged) {
  if (!attempt.against) return;
  if (attempt.status == Status::skipped && !attempt.against->samples.empty()) {
    judged.reason += "; only the other side measured it";
    if (strict && !judges_other_side(attempt)) judged.verdict = Verdict::fail;
  }
  if (attempt.status != Status::complete) return;
  if (const std::string& why = attempt.against->why_by_process; !why.empty()) {
    judged.notes.push_back("whole processes took turns, which is less sharp: " + why);
  }
  // Where the other side guards the arms, their ratios need no calibration to be sharp.
  for (JudgedRatio& ratio : judged.ratios) ratio.calibrated &= attempt.against->samples.empty();
  for (JudgedRatio& row : paired_rows(attempt, strict)) {
    const Verdict verdict = combined(judged.verdict, row.verdict);
    if (std::exchange(judged.verdict, verdict) != verdict) judged.reason.clear();
    judged.ratios.push_back(std::move(row));
  }
}

bool wants_more_turns(const Attempt& so_far, const std::string& name) {
  const auto& arms = so_far.scenario.arms;
  const auto arm = std::ranges::find(arms, name, &ArmDeclaration::name);
  return arm != arms.end() && arm->part != Part::constant &&
         paired_row(so_far, *arm, false).wants_rounds;
}

std::vector<std::string> undecided_arms(const Attempt& attempt) {
  std::vector<std::string> arms;
  for (const JudgedRatio& row : paired_rows(attempt, false)) {
    if (row.verdict == Verdict::inconclusive) arms.push_back(row.numerator.name);
  }
  return arms;
}

bool wants_another_pair(const Attempt& attempt, bool patient) {
  if (attempt.status != Status::complete) return false;
  Verdict verdict = Verdict::not_measured;
  for (const auto& row : paired_rows(attempt, false)) verdict = combined(verdict, row.verdict);
  if (verdict != Verdict::inconclusive) return false;
  // A disturbed pair cannot show a miss, so more of them would hardly decide anything.
  const bool calm = attempt.processes.back().disturbances.empty();
  return attempt.processes.size() < (calm && patient ? most_pairs : confirming_pairs);
}

Bounds for_taking_turns(Bounds bounds, const Facts& facts) {
  if (!facts.contains(fact::against)) return bounds;
  if (!bounds.calibrations().empty()) {
    add_once(bounds.notes, "--against takes the calibration's place, and limits still apply");
  }
  bounds.limits_only = true;
  return bounds;
}

void note_other_side(const Run& run, bool whole_run, JudgedRun& judged) {
  Facts other;
  for (const Attempt& attempt : run.attempts) {
    if (attempt.against) merge(other, attempt.against->facts);
  }
  const bool turned = std::ranges::any_of(run.attempts, judges_other_side);
  judged.kept_sides = !turned && has_newer_library(other, judged.facts);
  const Facts& before = turned ? judged.facts : other;
  const Facts& after = turned ? other : judged.facts;
  if (turned) {
    judged.notes.emplace_back(
        "the other side has the newer driver library, so its arms are the ones that are judged; "
        "--keep-sides judges this side's");
  }
  if (!other.empty()) {
    judged.changes = changes(before, after);
    // These come from options, which the other side is not given.
    std::erase_if(judged.changes, [](const FactChange& change) {
      return change.key == fact::against || change.key == fact::machine;
    });
  }
  if (!whole_run) return;
  for (const auto& key : capabilities_in(before)) {
    if (value_of(after, key) != "0" || judged.bounds.waiver(key) != nullptr) continue;
    judged.problems.push_back({Verdict::fail, fmt::format("lost capability: {} is 1 only on {}",
                                                          key, baseline_name(turned))});
  }
  bool has_rows = false;
  for (const auto& scenario : judged.scenarios) {
    for (const auto& row : scenario.ratios) {
      if (row.pairs && row.measured()) return;
      has_rows |= row.pairs.has_value();
    }
  }
  if (has_rows) {
    judged.problems.push_back({Verdict::inconclusive, "no arm was compared with the other side"});
  }
}

}  // namespace umgate
