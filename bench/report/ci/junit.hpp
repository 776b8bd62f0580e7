#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

/// A test suite for each run and a test case for each scenario. As under CTest, an inconclusive
/// scenario is skipped, or failed in a strict report. One that judged nothing is skipped.
std::string report_junit(const Report& report, const View& view);

}  // namespace umgate
