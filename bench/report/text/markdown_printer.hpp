#pragma once

// Reports for a GitHub job summary. Each starts with its verdict and stays under 1 MiB.

#include <string>

#include "report/document.hpp"
#include "report/report.hpp"

namespace umgate {

std::string document_markdown(Document document, const View& view);
std::string report_markdown(const Report& report, const View& view);
std::string comparison_markdown(const Comparison& comparison, const View& view);

std::string table_markdown(const Table& table);

}  // namespace umgate
