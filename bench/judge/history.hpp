#pragma once

// One machine's runs over time: when an arm's level changed, and what changed with it. This changes
// no verdict. Every function takes the runs in order of date.

#include "judge/comparison.hpp"
#include "judge/series.hpp"

namespace umgate {

/// The stretches of runs on one driver and toolkit. Where those took turns, each has one era.
std::vector<RunList> eras_of(const RunList& runs);

/// A step or a drift in one arm's time.
struct LevelChange {
  std::string arm;
  /// Set where both arms are too noisy alone, and the change is in their ratio.
  std::string against;
  Part part = Part::other;
  std::size_t size = default_size;
  /// Those in which an arm of this name changed alike.
  std::vector<std::string> scenarios;
  /// The growth of its time, as a fraction.
  double change = 0;
  bool gradual = false;
  /// The dates of the last run at the old level, and of the first at the new one.
  std::string from = {};
  std::string to = {};
  /// What changed on the machine within a step. No single change explains a drift.
  std::vector<FactChange> with = {};
  /// The new driver's name, if the driver is among that.
  std::string driver = {};
  /// The keys of the other facts that differ between its ends, which are not blamed.
  std::vector<std::string> meanwhile = {};

  [[nodiscard]] bool overlaps(const std::string& first, const std::string& last) const {
    return from < last && to > first;
  }
};

struct History {
  /// The earliest first.
  std::vector<LevelChange> changes;
  /// Set where the link is too noisy to date a loss of its margin: the least loss that can be.
  std::optional<double> link_noise;
  /// The date of each run before which something changed on the machine.
  std::vector<std::string> alterations;
};

History read_history(const RunList& runs, const Tolerance& tolerance);

/// Compares the newest era with the one before it, as `compare` does. Where there is only one era,
/// the newest run is compared with those before it. Gives nothing if the sides have nothing in
/// common, or if it would put a change that came by itself down to the new era.
std::optional<Comparison> latest_change(const RunList& runs, const History& history,
                                        const Tolerance& tolerance, bool strict);

/// The runs that a history needs in order to show its changes: a few on each side of every step,
/// of both ends of every drift, and of every alteration of the machine, and some along each drift.
/// A run may be there more than once.
RunList witnesses_of(const RunList& runs, const History& history);

/// The last sound run of each month that is over. They show a drift that is too slow to be found
/// among the newest runs.
RunList month_ends(const RunList& runs);

}  // namespace umgate
