#pragma once

// Times that were not taken in rounds: imported ones, and those that a threshold file pairs by
// name.

#include <map>

#include "judge/attempt.hpp"

namespace umgate {

/// An entry, with the file that it stands in and what disturbed its process, if it had one.
struct FoundEntry {
  const Entry* entry;
  const fs::path* file;
  const std::vector<std::string>* disturbances = nullptr;
};

using FoundEntries = std::vector<FoundEntry>;
using EntryIndex = std::map<std::string, FoundEntries, std::less<>>;

/// The ratio of the two medians as one observation. If an entry failed there is none, and `ratio`
/// becomes an error.
std::vector<Measurement> observe_entries(JudgedRatio& ratio, const FoundEntries& top,
                                         const FoundEntries& bottom);

}  // namespace umgate
