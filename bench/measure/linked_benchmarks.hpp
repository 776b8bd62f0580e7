#pragma once

// The `BENCHMARK()`s that are linked into the program, which Google Benchmark finds and runs.

#include <cstddef>
#include <string>
#include <vector>

namespace umgate {

/// Gives Google Benchmark flags such as "--benchmark_repetitions=3". Throws InputError for one that
/// it does not take.
void set_benchmark_flags(std::vector<std::string> flags);

/// The full names of the benchmarks that one of Google Benchmark's filters selects.
std::vector<std::string> list_benchmarks(const std::string& filter);

/// The filter that selects exactly these full names.
std::string filter_for(const std::vector<std::string>& names);

/// The full name of the one benchmark that `name` means; it may lack endings such as
/// "/manual_time". Throws Error, with the nearest name, if there is none or more than one.
std::string find_benchmark(const std::string& name);

struct BenchmarkReading {
  /// For one iteration: the manual time if the benchmark sets one, and the real time otherwise.
  double seconds = 0;
  /// For all the iterations together.
  double total_seconds = 0;
  /// What one iteration processes, if the benchmark says so.
  std::size_t bytes = 0;
};

/// Runs a benchmark once, as briefly as its own settings allow. Throws Error if it reports an
/// error, and Skip if it skips itself.
BenchmarkReading run_benchmark(const std::string& full_name);

}  // namespace umgate
