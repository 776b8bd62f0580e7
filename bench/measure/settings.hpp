#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <umgate/scenario.hpp>

#include "support/statistics.hpp"

namespace umgate {

/// After this many rounds the confidence interval narrows so slowly that a fresh process tells
/// more.
inline constexpr std::size_t most_rounds = 200;

/// How to measure. Times are in seconds.
struct Settings {
  std::string device = "0";
  std::size_t size = default_size;
  /// Without it, the limit is half of the GPU's free memory.
  std::optional<std::size_t> managed_limit;
  bool strict = false;
  bool time_limited = false;
  bool allow_oversubscription = false;
  /// Whether work is queued behind a held stream, so that the host's pace is not timed.
  bool hold = true;
  std::size_t least_rounds = least_samples;
  /// Take more rounds, to outlast a brief disturbance. It is set for a process that confirms a
  /// miss.
  bool patient = false;
  /// The process that it takes turns with holds the GPU's lock for both.
  bool guest = false;
  /// After this long a process stops adding rounds, decided or not.
  double max_time = 4;
  /// How long to wait for the GPU's lock, and under `strict` for a neighbour to leave.
  double wait = 60;
};

}  // namespace umgate
