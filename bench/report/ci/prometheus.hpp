#pragma once

#include <string>

#include "report/report.hpp"

namespace umgate {

/// Gauges for node_exporter's textfile collector, from the newest run of each machine.
std::string report_prometheus(const Report& report, const View& view);

}  // namespace umgate
