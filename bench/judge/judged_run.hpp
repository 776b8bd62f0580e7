#pragma once

// What judging gives, and all that reports are made from. It speaks of three things: a problem
// changes the verdict, a note does not, and a cause is what probably lies behind failed ratios.

#include <optional>
#include <string>
#include <vector>

#include "judge/verdict.hpp"
#include "support/statistics.hpp"
#include "thresholds/bounds.hpp"

namespace umgate {

struct JudgedArm {
  std::string name;
  Part part = Part::other;
  /// The median.
  Estimate seconds = {};
  std::vector<double> samples = {};
  /// What one sample moves, or 0.
  double bytes = 0;
  /// The share of its samples that took far longer than its fast tenth.
  double stalls = 0;
};

/// A ratio as one process measured it, or as an imported file gives it.
struct Measurement {
  /// The median. It has no samples where nothing was measured.
  Estimate estimate;
  /// The ratio in each round. Empty for imported times, which have no rounds.
  std::vector<double> rounds;
  JudgedArm numerator;
  JudgedArm denominator;
  /// Each arm's fast tenth, and their quotient. Imported times have none.
  std::optional<Level> fast;
  /// Of the host, in seconds; or 0.
  double memory_latency = 0;
  std::vector<std::string> disturbances;

  [[nodiscard]] bool measured() const { return estimate.samples > 0; }
  [[nodiscard]] const JudgedArm& arm(bool top) const { return top ? numerator : denominator; }
  [[nodiscard]] Level median() const {
    return {estimate.value, numerator.seconds.value, denominator.seconds.value};
  }
  /// Frees the single values, which only figures need.
  void drop_samples() {
    for (auto* values : {&rounds, &numerator.samples, &denominator.samples}) {
      *values = std::vector<double>();
    }
  }
};

/// The arm that is slower than it was calibrated, with the two times that were compared.
struct Loss {
  /// What shows it: the level that the bound is for, the median beside a fast tenth, or stalls.
  enum Sign { level, median, stalls };

  /// Whether that arm is the ratio's numerator.
  bool numerator = true;
  double calibrated_seconds = 0;
  double seconds = 0;
  /// Whether the other arm slowed with it, so that the ratio itself held.
  bool shared = false;
  Sign sign = level;

  /// Why it counts although the ratio may lie inside its bound, or nothing.
  [[nodiscard]] std::string why_inside() const;
  [[nodiscard]] double factor() const { return seconds / calibrated_seconds; }
};

/// What could still change a verdict, with the more pressing last: nothing, measuring again after a
/// pause, or a fresh process at once.
enum class Remedy { none, wait, confirm };

/// The measurement that decided a ratio's verdict, with that verdict.
struct JudgedRatio : Measurement {
  std::string id;
  Verdict verdict = Verdict::not_measured;
  std::optional<Part> when_low;
  /// Its least margin in multiples of the host's tolerance, or 0 if it does not follow the host.
  double host_scale = 0;
  /// Whether a calibration bounds it. A ratio that is declared otherwise, or waived, has none.
  bool calibrated = true;
  /// The names of its entries, if a threshold file defines it.
  std::optional<EntryPair> entries;
  /// Of all the bounds that apply, the one that decided.
  std::optional<Bound> bound;
  /// Set where that bound has a baseline, and an arm is slower than it allows.
  std::optional<Loss> loss;
  /// Why it was not measured, is inconclusive or is an error; or how far it was confirmed.
  std::string note;
  /// Every process's measurement in order, without samples, if there were several.
  std::vector<Measurement> processes;
  Remedy remedy = Remedy::none;
  /// Whether a bound was set aside because it holds for another size.
  bool other_size = false;
  /// The narrowest margin among its calibrated and accepted bounds, as a fraction.
  std::optional<double> margin;
  /// The loss that its calibration would still have passed, as a fraction.
  std::optional<double> could_miss;
  /// Set if it is one arm over itself on the other side: the pairs of processes that measured it.
  std::optional<std::size_t> pairs;

  /// Whether its bound is for the fast tenth. Otherwise it is for the median.
  [[nodiscard]] bool by_fast_tenth() const {
    return fast && bound && bound->baseline() != nullptr && bound->baseline()->fast;
  }
  /// The ratio and its arms, in the statistic that its bound is for.
  [[nodiscard]] Level level() const { return by_fast_tenth() ? fast.value() : median(); }
  /// What `baseline` has in the same statistic.
  [[nodiscard]] Level level_in(const Baseline& baseline) const {
    return by_fast_tenth() ? baseline.centre() : baseline.median;
  }
  /// The value that was held against its bound. Wherever a bound is shown, this stands beside it.
  [[nodiscard]] Estimate judged() const {
    return by_fast_tenth() ? Estimate{fast->ratio, std::nullopt, estimate.samples} : estimate;
  }
  [[nodiscard]] bool surely_inside() const {
    const auto [low, high] = judged().span();
    return !bound || (bound->range().holds(low) && bound->range().holds(high));
  }
  /// Whether it lies above its bound, or its numerator is the arm that slowed.
  [[nodiscard]] bool above() const {
    return loss ? loss->numerator : bound && bound->range().above(estimate.value);
  }
  /// Null unless there is a loss.
  [[nodiscard]] const JudgedArm* slow_arm() const { return loss ? &arm(loss->numerator) : nullptr; }
};

/// The worst attempt at one scenario at one size.
struct JudgedScenario {
  /// Ratios between named entries stand under `custom_scenario`.
  std::string name;
  std::string group;
  int revision = 1;
  std::size_t size = default_size;
  bool sized = true;
  /// Never `improved`: a scenario with a gain passes.
  Verdict verdict = Verdict::not_measured;
  /// Why it was skipped, or is an error or inconclusive as a whole.
  std::string reason;
  /// Whether its gaps are the user's choice or an imported file's, and so say nothing of the
  /// machine.
  bool by_choice = false;
  std::vector<std::string> notes;
  /// What disturbed the processes that decided its ratios.
  std::vector<std::string> disturbances;
  std::vector<JudgedRatio> ratios;
  std::size_t attempts = 1;
};

inline constexpr const char* custom_scenario = "(custom)";

/// Something that makes a verdict other than green.
struct Problem {
  Verdict verdict = Verdict::error;
  std::string text;
  /// The ratio that it is about, if it is about one. `Cause::ratios` holds such names.
  std::string ratio = {};
};

/// Something that was calibrated and can no longer be measured.
struct LostCapability {
  /// The keys of facts, or the names of ratios: what a waiver would have to name.
  std::vector<std::string> ids;
  Problem problem;
};

/// One likely cause, and the failed ratios that it explains.
struct Cause {
  /// A Part's name, or "everything".
  std::string name;
  std::string headline;
  std::vector<std::string> ratios;
};

/// What a verdict rests on. Every format states it beside the verdict.
struct Coverage {
  /// The groups in which no ratio was held against a bound.
  std::vector<std::string> unjudged_groups;
  /// The acceptances and waivers that lifted something.
  std::vector<Bound> consents;
  /// The ratios whose margin is so wide that it gates little, as "cold/upload (26%)".
  std::vector<std::string> wide_margins;
  /// The largest loss that any calibrated or compared row would still have passed, as a fraction.
  std::optional<double> could_miss = {};
};

struct JudgedRun {
  /// The run's folder, or its first file.
  fs::path path;
  std::string date;
  bool simulated = false;
  Facts facts;
  /// Never `improved`. `reported` means that nothing had a bound.
  Verdict verdict = Verdict::not_measured;
  /// Why nothing was judged, if so.
  std::string reason;
  std::vector<JudgedScenario> scenarios;
  /// Those of the run as a whole. A scenario's and a ratio's are in their own verdicts.
  std::vector<Problem> problems;
  /// The names of what was calibrated and is lost. Each is among the problems.
  std::vector<std::string> lost;
  std::vector<Cause> causes;
  Coverage coverage;
  /// Scenarios of the suite that did not run: the run was partial.
  std::vector<std::string> missing;
  std::vector<std::string> notes;
  /// What it was judged by.
  Bounds bounds;
  /// Of the calibration that applied: its driver, and how the environment differs now.
  std::optional<std::string> calibrated_driver;
  std::vector<FactChange> changes;
  /// Whether --keep-sides had this side judged, though the other has the newer driver library.
  bool kept_sides = false;
  /// Set where all of the above is what the run got when it was made, by the bounds that it kept.
  /// This is then its verdict by today's threshold files and options.
  std::optional<Verdict> verdict_today;

  [[nodiscard]] std::vector<fs::path> threshold_files() const;
};

/// The verdict that counts among these runs, by today's threshold files. A machine's earlier passes
/// do not count if its newest run judged nothing.
Verdict worst(const std::vector<JudgedRun>& runs);

/// The ratio, its interval, the bound, the file that set it and both times, as one sentence.
std::string explain(const JudgedRatio& ratio);

/// "86.9 to 88.4", or "-" where there is none.
std::string interval_text(const Estimate& estimate);

}  // namespace umgate
