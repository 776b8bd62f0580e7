#pragma once

#include <string>

#include "judge/comparison.hpp"

namespace umgate {

/// "sort/8 is 12% slower than before: 1.12 ms, was 1.00 ms", and then the entry's note.
std::string entry_text(const ComparedEntry& entry);

}  // namespace umgate
