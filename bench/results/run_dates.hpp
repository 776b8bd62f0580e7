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

/// The folder that a run lies in, without the parts of its path that are named by a date, as the
/// folder of one Slurm job is. One runner's runs share it over the months.
fs::path home_of(const fs::path& run);

}  // namespace umgate
