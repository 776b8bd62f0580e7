#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <umgate/scenario.hpp>

#include "support/statistics.hpp"

namespace umgate {

/// How to measure. Times are in seconds.
struct Settings {
  std::string device = "0";
  std::size_t size = default_size;
  /// Absent: half of the GPU's free memory.
  std::optional<std::size_t> managed_limit;
  bool strict = false;
  bool time_limited = false;
  bool allow_oversubscription = false;
  bool hold = true;
  std::size_t least_rounds = least_samples;
  /// Outlast a passing disturbance: for processes that confirm a failure or set a baseline.
  bool patient = false;
  /// After this long a process stops adding rounds, decided or not.
  double max_time = 4;
  /// How long to wait for the GPU's lock, and under `strict` for a neighbour to leave.
  double wait = 60;
};

}  // namespace umgate
