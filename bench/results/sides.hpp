#pragma once

// The two sides of a comparison.

#include <vector>

#include "model/result.hpp"

namespace umgate {

struct Sides {
  std::vector<Run> before;
  std::vector<Run> after;
};

/// Makes each result count once, even if it was named twice or has been copied. A result that is on
/// both sides would be its own baseline. It stays after, unless that would leave nothing before.
/// Returns how many were on both sides. Throws InputError if the sides hold the same results.
std::size_t separate(Sides& sides);

}  // namespace umgate
