#pragma once

// The two sides of a comparison.

#include <cstddef>
#include <string>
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

/// The name that both files of one turn of `compare --run` get. It is all that pairs them, so that
/// they stay as their programs wrote them. `mark` tells one comparison's turns from another's.
std::string turn_file_name(unsigned mark, std::size_t turn);

/// The file's name if it is that of a turn, and otherwise nothing.
std::string turn_of(const Import& file);

/// Whether `compare --run` made this folder. It is no run of a machine's history.
bool holds_turns(const fs::path& folder);

/// The imported files of a side, with the newest last. Those of one date, or of none, count in the
/// order of the `paths` that named them, and then of their names, so that run10 follows run9.
std::vector<const Import*> imports_in_order(const std::vector<Run>& runs,
                                            const std::vector<std::string>& paths);

/// The files after that a program wrote without a date, and that have every figure of a file
/// before. They are most likely stale copies. Throws InputError if the side after has nothing else.
std::vector<std::string> copied_imports(const Sides& sides);

}  // namespace umgate
