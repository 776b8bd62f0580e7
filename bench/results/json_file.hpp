#pragma once

// A parsed result file, and the means to read it so that a mistake names its key and its line.

#include <nlohmann/json.hpp>

#include <functional>
#include <string>
#include <vector>

#include <umgate/error.hpp>

#include "support/files.hpp"

namespace umgate {

using Json = nlohmann::json;

/// The library's message, without its code and without the bytes that it quotes from the file.
std::string json_cause(const Json::exception& failure);

/// Throws InputError, naming the key, if it is absent or holds another type.
template <typename Value>
Value field(const Json& object, const char* key) {
  try {
    return object.at(key).get<Value>();
  } catch (const Json::exception& failure) {
    throw InputError('"' + std::string(key) + "\": " + json_cause(failure));
  }
}

template <typename Value>
Value field(const Json& object, const char* key, Value absent) {
  return object.contains(key) ? field<Value>(object, key) : std::move(absent);
}

struct JsonFile {
  fs::path path;
  Json root = {};
  /// The line on which each element of the "benchmarks" list starts.
  std::vector<std::size_t> benchmark_lines = {};
  /// The line that is being read, or 0. An InputError that a reader throws is placed there.
  std::size_t line = 0;

  /// Whether the root has a "benchmarks" list.
  [[nodiscard]] bool has_benchmarks() const;

  /// Calls `read` on each object of that list, with `line` set.
  void for_each_benchmark(const std::function<void(const Json&)>& read);
};

}  // namespace umgate
