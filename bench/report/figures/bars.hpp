#pragma once

// Figures with one row a ratio.

#include "report/figures/svg.hpp"
#include "report/report.hpp"

namespace umgate {

/// Each ratio's interval against its bounds, on a scale of its own.
Figure ratio_figure(const JudgedRun& run);

/// That figure of the newest run, as a file. Throws InputError for a fleet.
std::string report_svg(const Report& report, const View& view);

/// Each ratio's change against its margin, on one scale.
Figure change_figure(const Comparison& comparison);

}  // namespace umgate
