#pragma once

#include <string>

#include "judge/comparison.hpp"
#include "report/report.hpp"

namespace umgate {

std::string report_html(const Report& report);
std::string comparison_html(const Comparison& comparison);

}  // namespace umgate
