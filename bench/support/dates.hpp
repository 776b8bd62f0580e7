#pragma once

#include <optional>
#include <string>

namespace umgate {

inline constexpr double seconds_a_day = 24 * 3600;

/// The present time in UTC, as 2026-01-31T08:15:00.123Z.
std::string timestamp();

/// Moves every later `timestamp` by this many seconds, for the simulator's calendar.
void shift_timestamps(double seconds);

/// A date that states its zone, such as 2026-01-31T09:15:00+01:00, in the form of `timestamp`.
/// Dates in that form sort as text in the order of their instants. Any other text is returned as it
/// is.
std::string in_utc(const std::string& date);

/// The day that such a date starts with, as 2026-01-31.
inline std::string day_of(const std::string& date) { return date.substr(0, 10); }

/// The seconds since 1970 of a date in the form of `timestamp`, or of a day such as 2026-01-31.
std::optional<double> seconds_of(const std::string& date);

/// The seconds from one such date to another.
std::optional<double> seconds_between(const std::string& earlier, const std::string& later);

}  // namespace umgate
