#include "support/dates.hpp"

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <ctime>

namespace umgate {

std::string timestamp() {
  using namespace std::chrono;
  const auto since_epoch = duration_cast<milliseconds>(system_clock::now().time_since_epoch());
  const std::time_t whole = duration_cast<seconds>(since_epoch).count();
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&whole, &utc));
  return fmt::format("{}.{:03}Z", text.data(), since_epoch.count() % 1000);
}

}  // namespace umgate
