#pragma once

// Ratios that a threshold file defines by the names of two entries.

#include "judge/judged_run.hpp"
#include "model/catalog.hpp"
#include "model/result.hpp"

namespace umgate {

/// Nothing if `bounds` defines none. Names with a `*` define a family, which has one ratio for each
/// text that the `*` stands for. Throws InputError for a missing entry.
std::optional<JudgedScenario> judge_named_ratios(const Run& run, const Catalog& scenarios,
                                                 const Bounds& bounds);

}  // namespace umgate
