#pragma once

// One machine's runs over time. Every function takes them in order of date.

#include <optional>

#include "judge/comparison.hpp"

namespace umgate {

/// Consecutive runs on one driver and toolkit: those from `first` up to `end`.
struct Era {
  std::string driver;
  std::string toolkit;
  std::size_t first = 0;
  std::size_t end = 0;
  /// The worst verdict among them, and how many passed.
  Verdict verdict = Verdict::not_measured;
  std::size_t passed = 0;
};

std::vector<Era> eras_of(const std::vector<JudgedRun>& runs);

/// Compares the newest era with the one before it, as `compare` does. Where there is only one era,
/// the newest run is compared with those before it. Gives nothing if the sides have nothing in
/// common.
std::optional<Comparison> latest_change(const std::vector<JudgedRun>& runs,
                                        const Tolerance& tolerance, bool strict);

}  // namespace umgate
