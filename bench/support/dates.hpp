#pragma once

#include <string>

namespace umgate {

/// The present time in UTC, as 2026-01-31T08:15:00.123Z.
std::string timestamp();

/// Moves every later `timestamp` by this many seconds, for the simulator's calendar.
void shift_timestamps(double seconds);

/// A date that states its zone, such as 2026-01-31T09:15:00+01:00, in the form of `timestamp`.
/// Dates in that form sort as text in the order of their instants. Any other text is returned as it
/// is.
std::string in_utc(const std::string& date);

}  // namespace umgate
