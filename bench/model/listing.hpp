#pragma once

// All that another program's file says about its benchmarks, for comparing it with another such
// file.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "model/facts.hpp"

namespace umgate {

/// The metrics that are times, in seconds. Any other metric is a counter.
inline constexpr const char* real_time_metric = "real_time";
inline constexpr const char* cpu_time_metric = "cpu_time";

/// One statistic of one metric, in one run of a benchmark.
struct BenchmarkFigure {
  std::string metric;
  /// Such as "median" or "cold mean". Only figures of one metric and statistic are compared.
  std::string statistic;
  /// The statistic is their median. They are not checked on reading, and there is at least one.
  std::vector<double> values;
  /// The relative standard error that the file records for a single value, or 0.
  double error = 0;
  /// The number of samples behind that error.
  double samples = 0;
  /// Whether the values are all of the repetitions, so that a stall shows among them.
  bool whole = false;
};

/// One run of one benchmark.
struct Benchmark {
  /// Unique in its file.
  std::string name;
  /// The name by which its program can be asked to run it again, if there is one.
  std::string selector = {};
  /// The model of the GPU that it ran on, and its part of `name`, as in "Device=0".
  std::string gpu = {};
  std::string device = {};
  /// Of two figures of one metric, the first is preferred.
  std::vector<BenchmarkFigure> figures = {};
  /// Why it failed, or why it was skipped.
  std::optional<std::string> error = {};
  bool skipped = false;
  std::size_t line = 0;
};

struct Listing {
  std::vector<Benchmark> benchmarks = {};
  /// The program's path as it was started, or nothing.
  std::string program = {};
  /// What else the file says about the build and the machine, under the program's own keys.
  Facts context = {};
};

}  // namespace umgate
