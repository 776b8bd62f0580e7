#pragma once

#include <optional>

#include "report/figures/svg.hpp"

namespace umgate {

/// The four ratios that lead from page faults down to a constant of the hardware. Of a sweep it
/// shows the worst verdict at the largest size. Nothing if the run measured none of them.
std::optional<Figure> chain_figure(const JudgedRun& run);

}  // namespace umgate
