#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "measure/settings.hpp"
#include "model/result.hpp"
#include "runner/child.hpp"

namespace umgate {

/// The options that a runner follows. Times are in seconds.
struct RunOptions {
  /// How to measure. Its `size` is the first of `sizes`.
  Settings settings;
  /// Never empty once the command line is parsed.
  std::vector<std::size_t> sizes;
  double timeout = 300;
  double patience = 180;
  std::string machine;
  /// The program to take turns with, or nothing, and how the two are compared.
  std::string against;
  PairTerms terms;
  std::size_t least_pairs = 1;
  /// The words that gave the shared options on the command line, for a measuring process.
  Words as_given;
};

}  // namespace umgate
