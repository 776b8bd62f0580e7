#pragma once

// Arms as ordinary Google Benchmarks, for exploring and profiling. Nothing here is judged.

#include <string>
#include <vector>

#include <umgate/scenario.hpp>

#include "measure/settings.hpp"

namespace umgate {

struct OfferOutcome {
  /// Whether any benchmark was timed or listed.
  bool any_done = false;
  /// Each says which scenario or arm it is about, and why.
  std::vector<std::string> skips;
  std::vector<std::string> errors;
};

/// Registers each arm as "<scenario>:<arm>", and lets Google Benchmark run and report those that
/// `flags` select. An arm that is a benchmark already keeps its own name. Throws InputError for a
/// flag that Google Benchmark does not know, and for a filter that selects nothing.
OfferOutcome offer_benchmarks(const std::vector<const Declaration*>& scenarios,
                              const std::vector<std::size_t>& sizes, const Settings& settings,
                              const std::vector<std::string>& flags);

}  // namespace umgate
