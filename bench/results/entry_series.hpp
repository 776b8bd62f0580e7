#pragma once

// Finds which benchmarks of other programs' files are the same work, and so may be compared.

#include <string>
#include <vector>

#include "model/result.hpp"

namespace umgate {

/// One side's files, each of which is one run of its program, with the newest last.
using ImportedFiles = std::vector<const Import*>;

struct BenchmarkRun {
  const Import* file;
  const Benchmark* benchmark;
};

/// With the newest last.
using BenchmarkRuns = std::vector<BenchmarkRun>;

/// One benchmark of one program in one place. One of its sides is empty if it has no partner.
struct EntrySeries {
  /// The benchmark's name, after whatever tells it from others of that name.
  std::string name;
  BenchmarkRuns before = {};
  BenchmarkRuns after = {};
  /// Whether the newest run after that should have it lacks it.
  bool gone = false;
  /// Whether the runs of one index took a turn side by side.
  bool paired = false;

  [[nodiscard]] const Benchmark& newest() const {
    return *(after.empty() ? before : after).back().benchmark;
  }
};

/// In the order of the files after, and then of those before.
std::vector<EntrySeries> entry_series(const ImportedFiles& before, const ImportedFiles& after);

/// What differs between the sides of a series, such as the GPU or the type of build.
std::vector<FactChange> differences_in(const EntrySeries& series);

}  // namespace umgate
