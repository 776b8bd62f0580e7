#pragma once

// Finds where a series of values stepped or drifted, by fitting level and sloping lines to it.

#include <cstddef>
#include <vector>

namespace umgate {

/// One value of a series. A new level normally needs three readings to count, and the two flags are
/// the reasons to believe it sooner.
struct Observation {
  /// A logarithm, so that differences are factors.
  double value = 0;
  /// When it was taken.
  double seconds = 0;
  /// Whether the conditions have changed since the reading before.
  bool altered = false;
  /// Whether other evidence has confirmed that it is out of the ordinary.
  bool confirmed = false;
};

struct Shift {
  /// The places of the last reading at the old level, and of the first at the new one.
  std::size_t from = 0;
  std::size_t to = 0;
  double amount = 0;
  bool gradual = false;
};

/// The least amount that stands clear of the readings' scatter, and of the spells that often
/// came and went within a day.
double noise_in(const std::vector<Observation>& readings);

/// The shifts of at least `least` and `noise`, in order of `from`. A step may lie within a drift,
/// whose amount then leaves it out. The time is linear in the number of readings.
std::vector<Shift> find_shifts(const std::vector<Observation>& readings, double least,
                               double noise);

}  // namespace umgate
