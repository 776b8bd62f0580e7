#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

std::string report_html(const Report& report, const View& view);
std::string comparison_html(const Comparison& comparison, const View& view);

}  // namespace umgate
