#pragma once

// How every format names machines, ratios and amounts. The results may hold users' text, so each
// format escapes them.

#include <string>
#include <vector>

#include "judge/comparison.hpp"
#include "judge/series.hpp"

namespace umgate {

inline constexpr const char* simulated_mark = "SIMULATED: these times measure no GPU";

/// "Tesla T4, driver 580.173.02, CUDA 13.0, on node7", as far as that is known.
std::string machine_text(const Facts& facts);

/// The four attributes by their CUDA names, as far as they are known.
std::vector<std::pair<std::string, std::string>> attributes(const Facts& facts);

/// " at 4.00 MiB", or nothing for the default size.
std::string size_suffix(std::size_t size);

/// The scenario's name, with its size where that is not the default.
std::string title_of(const JudgedScenario& scenario);

/// The ratio's name, with whatever else tells it from others of that name: its size, its revision
/// or its machine.
std::string title_of(const JudgedScenario& scenario, const JudgedRatio& ratio);
std::string title_of(const RatioKey& key);
std::string title_of(const ComparedRatio& pair);

/// The fact, or "unknown".
std::string stated(const Facts& facts, std::string_view key);

/// "2026-01-31 08:15:00 UTC". Another program's date stays as it was written.
std::string date_text(const JudgedRun& run);

/// "calibrated on driver 580.65, now on 590.44", or nothing where no calibration applied.
std::string drivers_text(const JudgedRun& run);

/// "+3.1%".
std::string change_text(double before, double after);

/// What it means that a time grew or shrank by `factor`: "40% slower", "12.0 times slower" or
/// "25% faster".
std::string slowdown_text(double factor);

/// "3.5%" for 0.035, and "20%" for 0.2.
std::string percent_text(double fraction);

/// The margin of a calibrated bound, as "5.0%".
std::string margin_text(const Bound& bound);

/// The bandwidth in GB/s, or "-" where nothing is moved.
std::string rate_text(double bytes, double seconds);

/// "1.52 ms (44.3 GB/s)", or the time alone where nothing is moved.
std::string time_and_rate_text(double bytes, double seconds);
std::string arm_time_text(const JudgedArm& arm);

/// "a, b and 7 more", where there are more than `most` names.
std::string first_few(const std::vector<std::string>& names, std::size_t most,
                      std::string_view separator = ", ");

}  // namespace umgate
