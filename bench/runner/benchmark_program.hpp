#pragma once

// Runs a Google Benchmark or nvbench program that knows nothing of umgate, a short turn at a time.

#include <cstddef>
#include <string>

#include "runner/child.hpp"

namespace umgate {

class BenchmarkProgram {
 public:
  /// Asks the program for its help, which says what kind it is. All that it prints goes to `log`,
  /// which each turn starts afresh. Throws InputError if it cannot be started.
  BenchmarkProgram(std::string path, Words arguments, fs::path log, double timeout);

  /// Measures the benchmarks that have these selectors, or all of them if there is none, and writes
  /// them to `output`. Throws Error if the program fails, and InputError if it writes nothing.
  void take_turn(std::size_t turn, const Words& selectors, const fs::path& output) const;

 private:
  [[nodiscard]] ChildEnd call(Words words) const;
  [[nodiscard]] std::string printed() const;
  [[nodiscard]] Words google_benchmark_words(std::size_t turn, const Words& selectors,
                                             const fs::path& output) const;
  [[nodiscard]] Words nvbench_words(const Words& selectors, const fs::path& output) const;

  std::string path_;
  Words arguments_;
  fs::path log_;
  double timeout_;
  std::string help_;
};

}  // namespace umgate
