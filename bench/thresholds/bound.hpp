#pragma once

// One line of a threshold file: what one ratio must satisfy, or that it need not.

#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include <umgate/scenario.hpp>

#include "support/files.hpp"

namespace umgate {

/// The values that a ratio may take. An absent side is open.
struct Range {
  std::optional<double> min;
  std::optional<double> max;

  [[nodiscard]] bool below(double value) const;
  [[nodiscard]] bool above(double value) const;
  [[nodiscard]] bool holds(double value) const { return !below(value) && !above(value); }
};

/// The range from `centre / factor` to `centre * factor`. With the same factor both ways, a
/// denominator that is slowed by the margin is just on the bound, as a numerator is.
Range range_around(double centre, double factor);

/// A ratio with the times of its arms, in seconds. The times tell a loss from a gain.
struct Level {
  double ratio = 0;
  double numerator = 0;
  double denominator = 0;
};

/// What a calibration saw of one ratio.
struct Baseline {
  std::string scenario;
  int revision = 1;
  Level median;
  /// The fast tenth. Absent for imported times and in format 1, which are judged by the median.
  std::optional<Level> fast = {};
  /// How far each arm's time varied between the calibration's runs, as a factor of at least 1.
  double numerator_spread = 1;
  double denominator_spread = 1;
  /// Of the host, in seconds; or 0. It tells a busy host from a loss.
  double memory_latency = 0;
  /// When it was calibrated or accepted, in UTC.
  std::string date = {};
  /// The lowest and the highest fast tenth of the ratio in the calibration's runs, if known.
  Range reached = {};
  /// The share of an arm's samples that stalled. Formats 1 and 2 lack it, and judge no stalls.
  std::optional<double> stalls = {};

  /// The level that the bound's range lies around.
  [[nodiscard]] const Level& centre() const { return fast ? *fast : median; }
};

/// A person's decision to live with something that would fail.
struct Consent {
  std::string reason;
  /// The last day on which it holds, as 2026-01-31. Empty if it does not end.
  std::string until = {};

  /// `date` starts with a day, as 2026-01-31.
  [[nodiscard]] bool holds_on(std::string_view date) const {
    return until.empty() || date.substr(0, until.size()) <= until;
  }
  /// Whether it holds on every day on which `other` does.
  [[nodiscard]] bool outlasts(const Consent& other) const {
    return until.empty() || (!other.until.empty() && holds_on(other.until));
  }

  bool operator==(const Consent&) const = default;
};

/// Where the figures of a limit come from. `stated` is a user's limit that does not say.
enum class Basis { stated, measured, published, reasoned };

/// A fixed range, shipped with umgate or written by a user.
struct Limit {
  Range range;
  Basis basis = Basis::stated;
  std::string source = {};
};

/// The level that a ratio may not drift away from, however often it is calibrated again.
struct FirstBaseline {
  Baseline baseline;
  /// As a fraction.
  double margin = 0;
};

/// A range that `umgate calibrate` set around what this machine did.
struct Calibrated {
  Range range;
  Baseline baseline;
  /// Absent while `baseline` is itself the first.
  std::optional<FirstBaseline> first = {};
  /// What a person wrote beside the range.
  std::string source = {};
};

/// A range that `umgate accept` set around a result that had failed.
struct Accepted : Calibrated {
  Consent consent;
};

/// The ratio is only reported.
struct Waiver {
  Consent consent;
  /// If set, it only lets the ratio or the capability be absent. Once that is back, it is judged.
  bool absence_only = false;
};

/// The names of two entries, for a ratio that no scenario declares.
struct EntryPair {
  std::string numerator;
  std::string denominator;

  bool operator==(const EntryPair&) const = default;
};

struct Bound {
  /// A ratio's name. A waiver may have the key of a capability's fact instead.
  std::string id;
  std::variant<Limit, Calibrated, Accepted, Waiver> kind;
  std::optional<EntryPair> entries = {};
  std::size_t size = default_size;
  fs::path file = {};
  std::size_t line = 0;

  template <typename Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(kind);
  }
  /// Whether it is a waiver that only lets something be absent.
  [[nodiscard]] bool excuses_absence() const {
    return is<Waiver>() && std::get<Waiver>(kind).absence_only;
  }
  /// Open on both sides for a waiver.
  [[nodiscard]] Range range() const;
  /// Null unless it was calibrated or accepted.
  [[nodiscard]] const Baseline* baseline() const;
  /// Null unless it was accepted or is a waiver.
  [[nodiscard]] const Consent* consent() const;
};

std::string_view name_of(Basis basis);

/// "40.0 to 200.0", "at least 2.00", "at most 1.05" or "none".
std::string range_text(const Bound& bound);

/// A limit's basis, or "calibrated" or "accepted".
std::string basis_text(const Bound& bound);

/// A limit's source, or the reason for an acceptance or a waiver.
std::string source_of(const Bound& bound);

/// One plus the margin of a bound that has a baseline.
double margin_factor(const Bound& bound);

/// The bound around a calibrated bound's first baseline, if it has one. It has the wider of their
/// two margins.
std::optional<Bound> first_bound(const Bound& bound);

}  // namespace umgate
