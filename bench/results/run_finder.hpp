#pragma once

// Finds result files and sorts them into runs.

#include <functional>
#include <vector>

#include "model/result.hpp"

namespace umgate {

/// Hands over one run at a time, so that a long history is never in memory at once.
///
/// Folders are searched for `.json` files and packs at any depth. The files of one folder are one
/// run, and so are all files that were named directly, except that a file which repeats a scenario
/// of another run, or an imported entry for which `matters` is true, starts a new one. A run's
/// folder that holds no result, or has lost one, is handed over as an unfinished run.
void for_each_run(const std::vector<fs::path>& paths,
                  const std::function<bool(const std::string&)>& matters,
                  const std::function<void(Run&&)>& take);

/// Whether `umgate check` or `umgate report` printed this JSON. The search passes over such a file,
/// since people keep reports beside the results that they are about.
bool is_own_report(const fs::path& file);

}  // namespace umgate
