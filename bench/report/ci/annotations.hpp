#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

/// One GitHub workflow command a problem: an error for what is red, and a warning for what is
/// inconclusive, judged nothing or differs from its peers. Empty where there is no problem.
std::string report_annotations(const Report& report);

}  // namespace umgate
