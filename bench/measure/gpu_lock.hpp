#pragma once

#include <string>

#include <umgate/error.hpp>

#include "support/files.hpp"

namespace umgate {

/// The GPU did not become free in time. The attempt is inconclusive.
struct Busy : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Locks the GPU against every other umgate on the machine, whichever user, project or ctest it
/// belongs to. The lock ends with the descriptor, and so with the process however that ends.
Descriptor lock_gpu(const std::string& uuid, double wait_seconds);

}  // namespace umgate
