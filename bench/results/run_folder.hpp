#pragma once

// The folder that each run has under --results. Its name is its time and a mark, as in
// 20260131T081500.123Z-0a1b2c3d.

#include <optional>
#include <string>

#include "model/result.hpp"
#include "results/run_dates.hpp"
#include "support/files.hpp"

namespace umgate {

/// Makes a run's folder, and points the link `latest` at it. The mark is random unless `for_ctest`.
/// Then it stands for the parent process, so that the other tests of that ctest can find the folder
/// and no other ctest shares it.
fs::path open_run(const fs::path& results, bool for_ctest);

/// A warning if an earlier run will be taken for the newest: because `open_run` could not move
/// `latest`, or because the clock has been set back since.
std::optional<std::string> why_overshadowed(const fs::path& run);

/// The newest folder that a test of the calling ctest opened.
std::optional<fs::path> ctest_run(const fs::path& results);

/// `<stem>.json`, or `<stem>.2.json` and so on, so that no attempt overwrites another.
fs::path unused_result_path(const fs::path& run, const std::string& stem);

/// Writes a result to its path. A result without a path is not stored.
void record(const Attempt& attempt);
void record(const Inspection& inspection);

// The tests of one ctest are separate processes. These tell each what the earlier ones have done.

/// The inspection with which a ctest began the run.
std::optional<Inspection> stored_inspection(const fs::path& run);

/// Every attempt and inspection in the folder.
Run stored_results(const fs::path& run);

/// The seconds that the run's attempts have waited, in all.
double patience_spent_in(const fs::path& run);

void count_timeout(const fs::path& run, const std::string& scenario);
std::size_t timeouts_in(const fs::path& run);

/// Why a run's folder must not be removed, if so: it holds something that umgate did not write, or
/// the run may still be going on.
std::optional<std::string> why_run_stays(const fs::path& run);

}  // namespace umgate
