#pragma once

#include <string>

namespace umgate {

/// The present time in UTC, as 2026-01-31T08:15:00.123Z.
std::string timestamp();

}  // namespace umgate
