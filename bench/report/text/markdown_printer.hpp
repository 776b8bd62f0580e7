#pragma once

// Reports for a GitHub job summary. Each starts with its verdict and stays under 1 MiB.

#include <string>

#include "judge/comparison.hpp"
#include "report/page.hpp"
#include "report/report.hpp"

namespace umgate {

std::string report_markdown(const Report& report);
std::string comparison_markdown(const Comparison& comparison);

std::string table_markdown(const Table& table);

}  // namespace umgate
