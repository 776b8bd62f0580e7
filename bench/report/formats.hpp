#pragma once

// Every output format by name. To add one, write its printer and add a line to formats.cpp.

#include <string>
#include <utility>
#include <vector>

#include "report/report.hpp"

namespace umgate {

using ReportPrinter = std::string (*)(const Report&, const View&);
using ComparisonPrinter = std::string (*)(const Comparison&, const View&);

/// What `--format` may be. The first is the default.
std::vector<std::pair<std::string, ReportPrinter>> report_formats();
std::vector<std::pair<std::string, ComparisonPrinter>> comparison_formats();

}  // namespace umgate
