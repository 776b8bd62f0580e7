#pragma once

// What judging gives, and all that reports are made from.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "judge/bounds.hpp"
#include "judge/statistics.hpp"

namespace umgate {

/// From least to most grave: of several verdicts, the greatest counts.
enum class Verdict { not_measured, skipped, reported, pass, improved, inconclusive, fail, error };

std::string_view name_of(Verdict verdict);

inline constexpr int exit_bad_input = 2;
int exit_code(Verdict verdict);

struct JudgedArm {
  std::string name;
  Part part = Part::other;
  Estimate seconds;
  std::vector<double> samples;
  /// What one sample moves, or 0.
  double bytes = 0;
};

struct JudgedRatio {
  std::string id;
  Verdict verdict = Verdict::not_measured;
  /// Of the process that decided the verdict. It has no samples where nothing was measured.
  Estimate estimate;
  /// The ratio in each round of that process. Empty for imported data, which has no rounds.
  std::vector<double> rounds;
  JudgedArm numerator;
  JudgedArm denominator;
  /// Of the host during that process, in seconds; or 0.
  double memory_latency = 0;
  std::optional<Part> when_low;
  /// Its least margin in multiples of the host's tolerance, or 0 if it does not follow the host.
  double host_scale = 0;
  std::optional<Bound> bound;
  /// What a gain on a calibrated bound must still satisfy.
  std::shared_ptr<const Bound> backstop;
  /// Why it was not measured, is inconclusive or is an error; or how far it was confirmed.
  std::string note;
  /// Whether a fresh process should measure it again.
  bool unsettled = false;
  /// Whether it is green although some process was outside.
  bool outvoted = false;
  /// Whether a bound was set aside because it holds for another size.
  bool other_size = false;

  [[nodiscard]] bool measured() const { return estimate.samples > 0; }
  [[nodiscard]] bool above() const { return bound && bound->max && estimate.value > *bound->max; }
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
  std::vector<std::string> notes;
  /// What disturbed any of its processes.
  std::vector<std::string> disturbances;
  std::vector<JudgedRatio> ratios;
  std::size_t attempts = 1;
};

inline constexpr const char* custom_scenario = "(custom)";

/// Something wrong with a run as a whole, such as a lost capability.
struct Finding {
  Verdict verdict = Verdict::error;
  std::string text;
};

/// One likely cause, and the failed ratios that it explains.
struct Cause {
  /// A Part's name, or "everything".
  std::string name;
  std::string headline;
  std::vector<std::string> ratios;
};

struct JudgedRun {
  /// The run's folder, or its first file.
  fs::path path;
  std::string date;
  bool simulated = false;
  Facts facts;
  /// Never `improved`. `reported` means that nothing had a bound.
  Verdict verdict = Verdict::not_measured;
  std::vector<JudgedScenario> scenarios;
  std::vector<Finding> findings;
  std::vector<Cause> causes;
  /// Scenarios of the suite that did not run: the run was partial.
  std::vector<std::string> missing;
  std::vector<std::string> notes;
  std::vector<fs::path> threshold_files;
  /// Of the calibration that applied: its driver, and how the environment differs now.
  std::optional<std::string> calibrated_driver;
  std::vector<FactChange> changes;
};

Verdict worst(const std::vector<JudgedRun>& runs);

/// The ratio, its interval, the bound, the file that set it and both times, as one sentence.
std::string explain(const JudgedRatio& ratio);

/// "86.9 to 88.4", or "-" where there is none.
std::string interval_text(const Estimate& estimate);

}  // namespace umgate
