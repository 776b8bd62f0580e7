#pragma once

// Another job or virtual machine that uses the host's memory slows every transfer, and NVML does
// not show it. The CPU's own wait for memory does, and no driver or toolkit has a part in that.

#include <optional>

#include "judge/verdict.hpp"

namespace umgate {

/// Whether the kernel, its pages, the IOMMU and the NUMA binding are as they were. If they are not,
/// slower memory may be the very regression that the gate is there to catch.
bool same_host_setup(const Facts& before, const Facts& after);

/// The latency of the host's memory over the calibrated one, if both are known and it has grown by
/// more than it wanders on a quiet host.
std::optional<double> host_slowdown(const JudgedRatio& ratio);

/// Whether work of this part waits for the host's memory.
bool waits_for_host(Part part);

}  // namespace umgate
