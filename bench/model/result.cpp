#include "model/result.hpp"

#include <fmt/format.h>

#include <cmath>

#include <umgate/error.hpp>

namespace umgate {

double checked_seconds(const Entry& entry, const fs::path& file) {
  if (!(std::isfinite(entry.seconds) && entry.seconds > 0)) {
    throw InputError(fmt::format("{}:{}: the real_time of '{}' is {}", file.string(), entry.line,
                                 entry.name,
                                 std::isfinite(entry.seconds) ? "not above 0" : "not finite"));
  }
  return entry.seconds;
}

void Run::add(Result result) {
  if (auto* attempt = std::get_if<Attempt>(&result)) {
    attempts.push_back(std::move(*attempt));
  } else if (auto* inspection = std::get_if<Inspection>(&result)) {
    inspections.push_back(std::move(*inspection));
  } else {
    imports.push_back(std::get<Import>(std::move(result)));
  }
}

}  // namespace umgate
