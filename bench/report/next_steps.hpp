#pragma once

// The commands that a report suggests.

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/report.hpp"

namespace umgate {

/// The command that measures one scenario alone, at the size and on the GPU of `run`.
std::vector<std::string> rerun_command(const JudgedRun& run, const std::string& scenario,
                                       std::size_t size, const View& view);

/// What to do about the gravest of `problems`: measure it again, read about it, or accept it.
/// `problems` come from `plain_problems`. The section is empty where there is nothing to do.
Section next_steps(const JudgedRun& run, const std::vector<Problem>& problems, const View& view);
Section next_steps(const Comparison& comparison, const std::vector<Problem>& problems,
                   const View& view);

}  // namespace umgate
