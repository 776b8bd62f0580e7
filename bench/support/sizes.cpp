#include "support/sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <umgate/error.hpp>

namespace umgate {
namespace {

constexpr std::array<std::string_view, 5> size_units = {"B", "KiB", "MiB", "GiB", "TiB"};

}  // namespace

std::string size_text(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < size_units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, size_units.at(unit));
}

std::size_t parse_size(std::string_view text) {
  double amount = -1;
  const char* rest = std::from_chars(text.data(), text.data() + text.size(), amount).ptr;
  auto unit = text.substr(static_cast<std::size_t>(rest - text.data()));
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  const auto* found = unit.empty() ? size_units.begin() : std::ranges::find(size_units, unit);
  const double bytes = std::ldexp(amount, 10 * static_cast<int>(found - size_units.begin()));
  const bool fraction_of_byte = found == size_units.begin() && amount != std::floor(amount);
  if (found == size_units.end() || fraction_of_byte || !(bytes >= 0 && bytes < 0x1p50)) {
    throw InputError(fmt::format("'{}' is not a size; write bytes, or KiB, MiB or GiB", text));
  }
  return static_cast<std::size_t>(bytes);
}

bool same_size(std::size_t one, std::size_t other) {
  return std::max(one, other) - std::min(one, other) <= std::max(one, other) / 100;
}

}  // namespace umgate
