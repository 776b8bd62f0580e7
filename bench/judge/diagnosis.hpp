#pragma once

#include "judge/judged_run.hpp"

namespace umgate {

/// Traces the run's failed ratios along the chain to as few causes as explain them all.
std::vector<Cause> diagnose(const JudgedRun& run);

}  // namespace umgate
