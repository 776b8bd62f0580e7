#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

/// For a spreadsheet: a row for each run, followed by one for each of its ratios and for each
/// scenario that has none. A name that a spreadsheet would take for a formula gets a leading `'`.
std::string report_csv(const Report& report, const View& view);

}  // namespace umgate
