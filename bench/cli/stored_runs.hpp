#pragma once

#include <vector>

#include "judge/judge.hpp"

namespace umgate {

/// Reads and judges every run under `paths`, in the order found.
std::vector<JudgedRun> judge_stored(const Judge& judge, const std::vector<fs::path>& paths);

}  // namespace umgate
