#include "report/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/dates.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {

std::string machine_text(const Facts& facts) {
  std::vector<std::string> parts;
  for (const auto& [key, label] : {std::pair(fact::gpu_name, ""),
                                   {fact::driver, "driver "},
                                   {fact::toolkit, "CUDA "},
                                   {fact::host, "on "}}) {
    const std::string value =
        key == std::string_view(fact::driver) ? driver_name(facts) : value_of(facts, key);
    if (!value.empty() && value != unknown) parts.push_back(label + value);
  }
  if (!facts.contains(fact::gpu_name)) parts.insert(parts.begin(), "No GPU named");
  return join(parts);
}

std::vector<std::pair<std::string, std::string>> attributes(const Facts& facts) {
  std::vector<std::pair<std::string, std::string>> known;
  for (const std::string key :
       {fact::managed, fact::concurrent, fact::pageable, fact::host_tables}) {
    if (facts.contains(key)) known.emplace_back(key.substr(key.find('.') + 1), facts.at(key));
  }
  return known;
}

std::string size_suffix(std::size_t size) {
  return size == default_size ? "" : " at " + size_text(size);
}

std::string title_of(const JudgedScenario& scenario) {
  return scenario.name + (scenario.sized ? size_suffix(scenario.size) : "");
}

std::string title_of(const JudgedScenario& scenario, const JudgedRatio& ratio) {
  return ratio.id + (scenario.sized ? size_suffix(scenario.size) : "");
}

std::string title_of(const RatioKey& key) {
  return key.id + size_suffix(key.size) +
         (key.revision ? fmt::format(" (revision {})", *key.revision) : "");
}

std::string title_of(const ComparedRatio& pair) {
  return pair.after.id + size_suffix(pair.size) +
         (pair.machine.empty() ? "" : " on " + pair.machine);
}

std::string stated(const Facts& facts, std::string_view key) {
  const std::string value = value_of(facts, key);
  return value.empty() ? unknown : value;
}

std::string date_text(const JudgedRun& run) {
  const std::string& date = run.date;
  if (date.empty()) return "undated";
  if (date.size() < 20 || date[10] != 'T' || !date.ends_with('Z')) return date;
  return day_of(date) + ' ' + date.substr(11, 8) + " UTC";
}

std::string drivers_text(const JudgedRun& run) {
  if (!run.calibrated_driver) return "";
  return fmt::format("calibrated on driver {}, now on {}", *run.calibrated_driver,
                     driver_name(run.facts));
}

std::string change_text(double before, double after) {
  const std::string text = fmt::format("{:+.1f}%", 100 * (after / before - 1));
  return text == "-0.0%" ? "+0.0%" : text;
}

std::string margin_text(const Bound& bound) {
  return fmt::format("{:.1f}%", 100 * (margin_factor(bound) - 1));
}

std::string slowdown_text(double factor) {
  // Nobody reads 1100% as twelve times.
  if (factor >= 10) return fmt::format("{} times slower", number_text(factor));
  return percent_text(std::abs(factor - 1)) + (factor < 1 ? " faster" : " slower");
}

std::string percent_text(double fraction) {
  return fmt::format("{:.{}f}%", 100 * fraction, fraction < 0.095 ? 1 : 0);
}

std::string rate_text(double bytes, double seconds) {
  return bytes > 0 ? number_text(bytes / seconds / 1e9) : "-";
}

std::string time_and_rate_text(double bytes, double seconds) {
  return time_text(seconds) + (bytes > 0 ? " (" + rate_text(bytes, seconds) + " GB/s)" : "");
}

std::string arm_time_text(const JudgedArm& arm) {
  return time_and_rate_text(arm.bytes, arm.seconds.value);
}

std::string first_few(const std::vector<std::string>& names, std::size_t most,
                      std::string_view separator) {
  if (names.size() <= most) return join(names, separator);
  const auto end = names.begin() + static_cast<std::ptrdiff_t>(most);
  return fmt::format("{} and {} more", join({names.begin(), end}, separator), names.size() - most);
}

}  // namespace umgate
