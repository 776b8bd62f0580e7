#pragma once

#include <vector>

#include "cuda/gpus.hpp"
#include "measure/settings.hpp"

namespace umgate {

inline constexpr const char* timing_is_limited =
    "concurrentManagedAccess is 0, so timing is skipped (--time-limited times what it can)";

/// Throws for the first need of the scenario that is not met: LeftOut if the settings are the
/// cause, and Skip if the machine is. It makes no CUDA call, and a fact that `machine` lacks rules
/// nothing out.
void check_known_needs(const Declaration& scenario, const Facts& machine, const Settings& settings);

/// Also checks the needs that only the driver can tell.
void check_needs(const Declaration& scenario, const std::vector<Gpu>& gpus, const Facts& machine,
                 const Settings& settings);

}  // namespace umgate
