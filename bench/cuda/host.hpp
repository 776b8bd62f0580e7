#pragma once

// The host's side of the environment.

#include <cstddef>
#include <string>

#include "model/facts.hpp"

namespace umgate {

/// The kernel, the driver's modules, parameters and library, and CUDA's variables. Call it after
/// CUDA has started, which may be what loads nvidia_uvm.
Facts host_facts();

/// The bytes that the host can still hand out, page cache included, or 0 if it does not say.
std::size_t available_host_memory();

/// Binds the process's threads and future pages to the GPU's NUMA node, where that is allowed, and
/// says what it did.
Facts bind_to_gpu_node(const std::string& pci_address);

}  // namespace umgate
