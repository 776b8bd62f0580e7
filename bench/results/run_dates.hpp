#pragma once

// When the run in a folder began, whatever the folder has been renamed to since.

#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

/// The time that a run folder's name holds, in the form of `timestamp`. Nothing if it holds none.
std::optional<std::string> date_in_name(const std::string& name);

/// Whether the folder is still named as umgate named it.
bool has_run_name(const fs::path& folder);

/// The run folders directly under `results`, in the order in which their runs began. An empty one
/// counts, since it is an unfinished run for which no older one may stand in.
std::vector<fs::path> list_runs(const fs::path& results);

}  // namespace umgate
