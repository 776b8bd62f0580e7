#pragma once

// Takes out of what the judge concluded whatever says whose machines it is about. This happens
// before anything is printed, so that no format has to think of it.
//
// Hosts, pools and expected machines get names such as `host-1`, and GPUs names such as `GPU-1`,
// wherever they stand: in facts, labels, notes and reasons. The paths of runs and calibrations are
// replaced whole, since people name folders and files after their machines.

#include <string>
#include <vector>

#include "report/report.hpp"

namespace umgate {

void anonymize(std::vector<JudgedRun>& runs);
void anonymize(Report& report, const std::vector<std::string>& expected);

/// `before` and `after` are the runs that were compared.
void anonymize(Comparison& comparison, const std::vector<JudgedRun>& before,
               const std::vector<JudgedRun>& after);

}  // namespace umgate
