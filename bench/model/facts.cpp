#include "model/facts.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <optional>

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

// Files of earlier releases lack these.
bool is_recent(std::string_view key) {
  constexpr std::array keys = {fact::library,  fact::cpu,          fact::vbios,      fact::ecc,
                               fact::sm_clock, fact::memory_clock, fact::power_limit};
  return std::ranges::find(keys, key) != keys.end() || key.starts_with(fact::module_parameter);
}

bool knows(const Facts& facts, const char* key) {
  return facts.contains(key) && facts.at(key) != unknown;
}

// Empty for the module's own library. Where its release was not recorded, a newer library shows by
// a CUDA version above the one that the module's branch came with.
std::string foreign_library(const Facts& facts) {
  const std::string release = value_of(facts, fact::driver);
  if (knows(facts, fact::library)) {
    return facts.at(fact::library) == release ? "" : facts.at(fact::library);
  }
  static const std::map<long, double> cuda_of_branch = {
      {535, 12.2}, {545, 12.3}, {550, 12.4}, {555, 12.5}, {560, 12.6}, {565, 12.7},
      {570, 12.8}, {575, 12.9}, {580, 13.0}, {590, 13.1}, {595, 13.2}};
  const auto own = cuda_of_branch.find(std::strtol(release.c_str(), nullptr, 10));
  const std::string cuda = value_of(facts, fact::driver_cuda);
  const bool newer =
      own != cuda_of_branch.end() && std::strtod(cuda.c_str(), nullptr) > own->second;
  return newer ? "for CUDA " + cuda : "";
}

// Positive if the library of `one` is the newer, by the most exact fact that both recorded.
std::optional<int> library_order(const Facts& one, const Facts& other) {
  for (const char* key : {fact::library, fact::driver_cuda}) {
    if (knows(one, key) && knows(other, key)) {
      return strverscmp(one.at(key).c_str(), other.at(key).c_str());
    }
  }
  return std::nullopt;
}

}  // namespace

std::string value_of(const Facts& facts, std::string_view key) {
  const auto found = facts.find(key);
  return found == facts.end() ? "" : found->second;
}

std::string driver_name(const Facts& facts) {
  const std::string release = facts.contains(fact::driver) ? facts.at(fact::driver) : unknown;
  const std::string library = foreign_library(facts);
  return library.empty() ? release : release + " with libcuda " + library;
}

bool same_driver(const Facts& one, const Facts& other) {
  const auto order = library_order(one, other);
  return order ? *order == 0 && value_of(one, fact::driver) == value_of(other, fact::driver)
               : driver_name(one) == driver_name(other);
}

bool has_newer_library(const Facts& one, const Facts& other) {
  return library_order(one, other).value_or(0) > 0;
}

void merge(Facts& facts, const Facts& more) {
  for (const auto& [key, value] : more) {
    const auto [place, added] = facts.try_emplace(key, value);
    if (!added && place->second == unknown) place->second = value;
  }
}

std::vector<FactChange> changes(const Facts& before, const Facts& after) {
  // Imported figures have no environment, and then every key would look new.
  if (!before.contains(fact::gpu_uuid) || !after.contains(fact::gpu_uuid)) return {};
  Facts all = before;
  all.insert(after.begin(), after.end());
  // A library that is upgraded with its module is one change, not two.
  if (foreign_library(before).empty() && foreign_library(after).empty()) all.erase(fact::library);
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
