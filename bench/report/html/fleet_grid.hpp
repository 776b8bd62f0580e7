#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

/// The fleet as an HTML table: a row a ratio, and a column a machine, with peers side by side.
std::string grid_html(const Report& report);

}  // namespace umgate
