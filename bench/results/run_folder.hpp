#pragma once

// A run's folder under --results. The tests of one ctest are separate processes, and find their
// common folder by a mark of their parent in its name, so that two ctests never share one.

#include <optional>
#include <string>

#include "support/files.hpp"

namespace umgate {

/// A new folder; `latest` then links to it. With `for_ctest`, `ctest_run` finds it again.
fs::path open_run(const fs::path& results, bool for_ctest);

/// The newest folder that a test of the calling ctest opened.
std::optional<fs::path> ctest_run(const fs::path& results);

std::optional<fs::path> newest_run(const fs::path& results);

/// `<stem>.json`, or `<stem>.2.json` and so on: no attempt overwrites another.
fs::path unused_result_path(const fs::path& run, const std::string& stem);

}  // namespace umgate
