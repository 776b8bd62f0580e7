#pragma once

// Lets two benchmark programs take turns until their comparison is decided.

#include <array>

#include "judge/entry_comparison.hpp"
#include "runner/run_options.hpp"

namespace umgate {

/// `command` is the base's program, the head's, and the arguments for both. Each turn's two files
/// are kept in a new run folder under `results`. Returns the folders of the base and the head.
std::array<fs::path, 2> run_programs_in_turns(const Words& command, const EntryPolicy& policy,
                                              const fs::path& results, const RunOptions& options);

}  // namespace umgate
