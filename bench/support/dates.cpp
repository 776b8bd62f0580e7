#include "support/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <ctime>

namespace umgate {
namespace {

std::chrono::duration<double>& timestamp_shift() {
  static std::chrono::duration<double> shift{};
  return shift;
}

std::string utc_text(std::time_t seconds, long milliseconds) {
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &utc));
  return fmt::format("{}.{:03}Z", text.data(), milliseconds);
}

}  // namespace

void shift_timestamps(double seconds) {
  timestamp_shift() = std::chrono::duration<double>(seconds);
}

std::string timestamp() {
  using namespace std::chrono;
  const auto since_epoch =
      duration_cast<milliseconds>(system_clock::now().time_since_epoch() + timestamp_shift());
  return utc_text(duration_cast<seconds>(since_epoch).count(), since_epoch.count() % 1000);
}

std::string in_utc(const std::string& date) {
  std::tm parts{};
  const char* rest = strptime(date.c_str(), "%FT%T", &parts);
  if (rest == nullptr) return date;
  double fraction = 0;
  if (*rest == '.') {
    rest = std::from_chars(rest, date.data() + date.size(), fraction, std::chars_format::fixed).ptr;
  }
  rest = strptime(rest, "%z", &parts);
  if (rest == nullptr || *rest != '\0') return date;
  // timegm resets the offset.
  const long offset = parts.tm_gmtoff;
  return utc_text(timegm(&parts) - offset, std::min(std::lround(fraction * 1000), 999L));
}

std::optional<double> seconds_of(const std::string& date) {
  std::tm parts{};
  const char* rest = strptime(date.c_str(), date.ends_with('Z') ? "%FT%T" : "%F", &parts);
  if (rest == nullptr || (*rest != '\0' && !date.ends_with('Z'))) return std::nullopt;
  return static_cast<double>(timegm(&parts));
}

std::optional<double> seconds_between(const std::string& earlier, const std::string& later) {
  const auto start = seconds_of(earlier);
  const auto end = seconds_of(later);
  return start && end ? std::optional(*end - *start) : std::nullopt;
}

}  // namespace umgate
