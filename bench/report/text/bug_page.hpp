#pragma once

// One page of Markdown to paste into a bug tracker: what moved, the versions before and after, the
// hardware, and the commands that reproduce and profile it.

#include <string>

#include "report/report.hpp"

namespace umgate {

/// Of a history it describes the latest change if that failed, and otherwise the newest run, as it
/// also does if that run fails by itself on an unchanged driver. Of a fleet it gives the rollout's
/// conclusion and describes the worst machine.
std::string report_bug(const Report& report, const View& view);
std::string comparison_bug(const Comparison& comparison, const View& view);

}  // namespace umgate
