#pragma once

// How the separate tests of one ctest make one run. umgate.info begins it, each scenario's test
// joins it, and umgate.summary finishes it. A run that was never finished is an error, however the
// ctest was stopped.

#include <optional>

#include "runner/runner.hpp"

namespace umgate {

/// Makes this process die with its parent, so that a killed ctest leaves nothing on the GPU.
void die_with_ctest();

/// The folder for umgate.info. It is a new one, unless ctest is repeating that test.
fs::path ctest_run_to_begin(const fs::path& results);

/// The folder for a scenario's test. A test that finds none, as when its ctest has just been
/// killed, begins a run, which then stays unfinished.
fs::path ctest_run_to_join(const fs::path& results, const Runner& runner);

/// Marks the calling ctest's run as finished. Under `--rerun-failed`, the run first takes over
/// the results of the tests that were not run again.
void finish_ctest_run(const fs::path& folder);

/// The newest run that a ctest began, other than `except`.
std::optional<fs::path> newest_ctest_run(const fs::path& results, const fs::path& except = {});

}  // namespace umgate
