#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

/// Readies a Google Benchmark file for a strict JSON parser, in one pass. It refuses deep nesting
/// and an entry with two names or times, turns the bare NaN and Infinity that Google Benchmark
/// writes into null, and returns the line on which each entry of "benchmarks" starts, which the
/// parser does not keep.
std::vector<std::size_t> scan_benchmark_json(std::string& text, const fs::path& path);

}  // namespace umgate
