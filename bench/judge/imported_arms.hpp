#pragma once

// Typed tables and other programs' files whose entries are named as umgate's arms are: either
// `<scenario>:<arm>`, or the arm alone. Letter case and spaces do not count.

#include "judge/judged_run.hpp"
#include "model/catalog.hpp"
#include "model/result.hpp"

namespace umgate {

/// Whether an entry of this name stands for an arm of any of the scenarios.
bool names_an_arm(const Catalog& scenarios, std::string_view entry);

/// The scenarios that the run's imported files have any arm of, taken to be measured at `size`.
std::vector<JudgedScenario> judge_imported(const Run& run, const Catalog& scenarios,
                                           const Bounds& bounds, std::size_t size);

/// Notes that name the imported entries of which `judged` made no use.
std::vector<std::string> unused_entries(const Run& run, const Catalog& scenarios,
                                        const std::vector<JudgedScenario>& judged);

}  // namespace umgate
