#pragma once

// Whether a later run bears out a published table.

#include <string>

#include "judge/judged_run.hpp"
#include "publish/markers.hpp"

namespace umgate {

struct Recheck {
  bool holds = false;
  /// For the terminal, with the verdict last.
  std::string text;
};

/// Whether every published ratio was measured again, on the same model of GPU at the same size, and
/// lies within the tolerance.
Recheck recheck(const Published& published, const JudgedRun& run, bool colour);

}  // namespace umgate
