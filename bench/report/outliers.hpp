#pragma once

// Finds the machines that stand apart from others with the same GPU.

#include "report/report.hpp"

namespace umgate {

/// Places in `runs`, in groups that have the same GPU. Simulated runs are no peers of real ones.
std::vector<std::vector<std::size_t>> peer_groups(const std::vector<JudgedRun>& runs);

std::vector<Difference> find_differences(const std::vector<JudgedRun>& runs,
                                         const std::vector<std::string>& labels);

}  // namespace umgate
