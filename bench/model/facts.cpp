#include "model/facts.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace umgate {
namespace {

std::string model(std::string_view name) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  lower.erase(0, lower.find_first_not_of(" \t"));
  lower.erase(lower.find_last_not_of(" \t") + 1);
  constexpr std::string_view jetson_driver = " (nvgpu)";
  if (lower.ends_with(jetson_driver)) lower.resize(lower.size() - jetson_driver.size());
  constexpr std::string_view maker = "nvidia ";
  return lower.starts_with(maker) ? lower.substr(maker.size()) : lower;
}

// Files of format 1 lack these.
bool is_recent(std::string_view key) {
  constexpr std::array keys = {fact::cpu,      fact::vbios,        fact::ecc,
                               fact::sm_clock, fact::memory_clock, fact::power_limit};
  return std::ranges::find(keys, key) != keys.end();
}

}  // namespace

std::string value_of(const Facts& facts, std::string_view key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

std::string driver_name(const Facts& facts) {
  return facts.contains(fact::driver) ? facts.at(fact::driver) : unknown;
}

bool same_driver(const Facts& one, const Facts& other) {
  return driver_name(one) == driver_name(other);
}

void merge(Facts& facts, const Facts& more) {
  for (const auto& [key, value] : more) {
    const auto [place, added] = facts.emplace(key, value);
    if (!added && place->second == unknown) place->second = value;
  }
}

std::vector<FactChange> changes(const Facts& before, const Facts& after) {
  // Imported figures have no environment, and then every key would look new.
  if (!before.contains(fact::gpu_uuid) || !after.contains(fact::gpu_uuid)) return {};
  Facts all = before;
  all.insert(after.begin(), after.end());
  std::vector<FactChange> found;
  for (const auto& entry : all) {
    const auto read = [&](const Facts& facts) {
      const char* missing = is_recent(entry.first) ? unknown : "absent";
      return facts.contains(entry.first) ? facts.at(entry.first) : missing;
    };
    FactChange change{entry.first, read(before), read(after)};
    if (change.before != change.after && change.before != unknown && change.after != unknown) {
      found.push_back(std::move(change));
    }
  }
  return found;
}

bool same_gpu(std::string_view one, std::string_view other) { return model(one) == model(other); }

}  // namespace umgate
