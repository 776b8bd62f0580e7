#pragma once

#include <string_view>

#include "runner/progress.hpp"

namespace umgate {

/// Writes to standard output. Throws Error if that fails, so that a full disk is no success.
void print(std::string_view text);

/// Whether standard output is a terminal that wants colour.
bool use_colour();

}  // namespace umgate
