#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "thresholds/threshold_file.hpp"

namespace umgate {

/// The threshold files that apply to one GPU on one day.
struct Bounds {
  /// The nearest first.
  std::vector<std::shared_ptr<const ThresholdFile>> files;
  /// The day of the run, which decides whether an acceptance has ended.
  std::string date;
  /// Why files that might have been expected to apply do not.
  std::vector<std::string> notes;
  /// Leaves out every bound that has a baseline, since a new calibration must not be judged by an
  /// old one. Acceptances still lift limits, and waivers still apply.
  bool limits_only = false;

  /// All that one ratio must satisfy.
  struct Match {
    /// Those with a baseline come first. Empty where the ratio is only reported.
    std::vector<Bound> bounds;
    /// The acceptance or waiver in force, if there is one.
    std::optional<Bound> consent;
    /// Why a bound was set aside, if one was.
    std::string set_aside;
    bool other_size = false;
  };

  /// Every calibration's bound and its first one, and the nearest limit, for this revision of
  /// `scenario` at this size. A waiver lifts them all. The newest acceptance lifts the calibrations
  /// and acceptances that are older than itself, and the side of the limit that the accepted value
  /// comes near or breaks.
  [[nodiscard]] Match find(const std::string& id, const Declaration& scenario, std::size_t size,
                           const std::optional<EntryPair>& entries = {}) const;

  /// The waiver in force for a ratio or a capability, or null.
  [[nodiscard]] const Bound* waiver(const std::string& id) const;

  /// What holds for one benchmark of a comparison. It is the most exact rule of the nearest file
  /// that has one. All is unset if no rule matches.
  [[nodiscard]] BenchmarkRule rule_for(const std::string& benchmark) const;

  /// A note for each rule that matches none of these benchmarks.
  [[nodiscard]] std::vector<std::string> unused_rules(
      const std::vector<std::string>& benchmarks) const;

  /// For each ratio, the entries that calibrations have, and the nearest one from the other files.
  [[nodiscard]] std::vector<const Bound*> listed() const;

  /// The nearest first.
  [[nodiscard]] std::vector<const ThresholdFile*> calibrations() const;
};

}  // namespace umgate
