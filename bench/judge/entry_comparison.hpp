#pragma once

// Compares other programs' benchmarks by their names, with no threshold file.

#include <functional>
#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "model/result.hpp"

namespace umgate {

/// The slowdown of an entry that passes unless the user asks for another, as a fraction.
inline constexpr double entry_tolerance = 0.05;

struct EntryPolicy {
  double tolerance = entry_tolerance;
  /// Whether an entry that is no longer measured is a failure.
  bool strict = false;
  /// Whether to compare the entry of this name.
  std::function<bool(const std::string&)> selects = [](const std::string&) { return true; };
};

/// Adds the entries of the sides' imported files to `comparison`, and to its verdict. Each file is
/// one run of its program. Entries that `comparison.ratios` has already judged as umgate's arms are
/// passed over. Throws InputError for a time that is not a positive number.
void compare_entries(const std::vector<Run>& before, const std::vector<Run>& after,
                     const EntryPolicy& policy, Comparison& comparison);

}  // namespace umgate
