#pragma once

// When the run in a folder began, whatever the folder has been renamed to since.

#include <optional>
#include <string>

#include "support/files.hpp"

namespace umgate {

/// The time that a run folder's name holds, in the form of `timestamp`. Nothing if it holds none.
std::optional<std::string> date_in_name(const std::string& name);

/// The folder directly under `results` whose run began last. An empty folder counts, since it is an
/// unfinished run for which no older one may stand in. Nothing if there is no run.
std::optional<fs::path> newest_run_folder(const fs::path& results);

}  // namespace umgate
