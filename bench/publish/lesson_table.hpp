#pragma once

// The table of a lesson on unified memory.

#include <string>
#include <vector>

#include "judge/judged_run.hpp"
#include "model/result.hpp"
#include "publish/markers.hpp"

namespace umgate {

/// What `run` gives to publish, at the default size or else at its only one. Throws InputError for
/// a sweep without the default size.
Published record_of(const JudgedRun& run, double tolerance);

/// Markdown. `imported` are the run's typed-in results, whose entries make rows even where no ratio
/// uses them. Throws InputError if the run neither timed nor skipped any of the lesson's scenarios.
std::string lesson_text(const JudgedRun& run, const std::vector<Import>& imported);

/// Null if the run did not measure it at that size.
const JudgedRatio* measured_ratio(const JudgedRun& run, std::string_view id, std::size_t size);

}  // namespace umgate
