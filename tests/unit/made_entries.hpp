#pragma once

// Other programs' files that are made in memory, for testing their comparison.

#include <string>
#include <utility>
#include <vector>

#include "judge/entry_comparison.hpp"
#include "results/sides.hpp"

namespace umgate::made {

using Files = std::vector<Import>;

inline Benchmark timed(const std::string& name, std::vector<double> repetitions) {
  return {.name = name,
          .figures = {{.metric = real_time_metric,
                       .statistic = "median",
                       .values = std::move(repetitions),
                       .whole = true}}};
}

inline Import file_of(std::vector<Benchmark> benchmarks, const Facts& facts = {}) {
  return {"made.json", "", facts, {}, {std::move(benchmarks), value_of(facts, fact::program)}};
}

/// Names the files as `compare --run` does, which pairs them with those of the other side.
inline Files in_turns(Files files) {
  for (std::size_t turn = 0; Import & file : files) file.path = turn_file_name(1, ++turn);
  return files;
}

inline Comparison compared(const Files& before, const Files& after,
                           const EntryPolicy& policy = {}) {
  const auto pointers = [](const Files& files) {
    ImportedFiles all;
    for (const Import& file : files) all.push_back(&file);
    return all;
  };
  Comparison comparison;
  compare_entries(pointers(before), pointers(after), policy, comparison);
  return comparison;
}

}  // namespace umgate::made
