#pragma once

// Figures made of panels: along rounds, along sizes and along runs.

#include <optional>

#include "report/figures/svg.hpp"
#include "report/report.hpp"

namespace umgate {

/// Both arms' samples and the ratio of each round, in the order taken. The ratio was measured.
Figure samples_figure(const JudgedRatio& ratio, const std::string& title, bool simulated);

/// Each ratio that was measured at several sizes. Nothing if there is none.
std::optional<Figure> sweep_figure(const JudgedRun& run);

/// Each ratio across a history's runs, with the changes of its arms. Nothing if none was measured.
std::optional<Figure> history_figure(const Report& report);

/// Each ratio of one model of a fleet over time, with the changes on any of its machines.
Figure trend_figure(const Report& report, const Trend& trend);

}  // namespace umgate
