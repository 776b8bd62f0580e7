#include "judge/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

#include <umgate/error.hpp>

#include "judge/coverage.hpp"
#include "judge/pair_rule.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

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
    paired.wants_rounds =
        decide_by_pairs(row, pairs_of(attempt, row.id, now, was), attempt, baseline_name(turned));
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
    if (wants_fresh_pair(row)) arms.push_back(row.numerator.name);
  }
  return arms;
}

bool wants_another_pair(const Attempt& attempt, bool patient) {
  if (attempt.status != Status::complete) return false;
  const auto rows = paired_rows(attempt, false);
  if (std::ranges::count(rows, Verdict::fail, &JudgedRatio::verdict) > 0 ||
      std::ranges::none_of(rows, wants_fresh_pair)) {
    return false;
  }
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
