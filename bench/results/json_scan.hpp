#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

/// Does in one pass what the JSON library cannot. It turns the bare NaN and Infinity that Google
/// Benchmark writes into null. It refuses deep nesting, and a repeated key of which the parser
/// would silently keep the last. It returns the line on which each element of "benchmarks" starts.
std::vector<std::size_t> scan_benchmark_json(std::string& text, const fs::path& path);

}  // namespace umgate
