#pragma once

// Reports for programs. docs/commands.md describes them.

#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "judge/judged_run.hpp"
#include "model/catalog.hpp"
#include "report/report.hpp"

namespace umgate {

/// One object: the worst verdict, every ratio of every run, and the runs.
std::string runs_json(const std::vector<JudgedRun>& runs);

/// The same, with the report's kind and verdict, and for a fleet its machines.
std::string report_json(const Report& report, const View& view);

/// github-action-benchmark's custom format: each measured ratio of each machine's newest run.
std::string benchmark_action_json(const Report& report, const View& view);

std::string comparison_json(const Comparison& comparison, const View& view);
std::string info_json(const JudgedRun& run);
std::string catalog_json(const Catalog& scenarios);
std::string bounds_json(const Bounds& bounds);

}  // namespace umgate
