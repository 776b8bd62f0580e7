#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

/// GitHub workflow commands: an error for what is red, and a warning for what is inconclusive,
/// judged nothing or differs from its peers. A notice gives a rollout's conclusion, and says what a
/// pass rests on if it judged no managed memory or has acceptances, waivers or wide margins.
std::string report_annotations(const Report& report, const View& view);

}  // namespace umgate
