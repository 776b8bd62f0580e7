#pragma once

#include <optional>

#include "model/result.hpp"
#include "results/json_file.hpp"

namespace umgate {

/// An importer gives nothing for a file that is not in its format. For one that is, and that is
/// broken, it throws an InputError with the cause alone; the caller adds the file and the line.
#define UMGATE_IMPORTER(name) std::optional<Import> name(JsonFile& file);
#include "results/importers/list.inc"
#undef UMGATE_IMPORTER

/// One element of a Google Benchmark file's list, which is also how umgate stores a sample.
Entry google_benchmark_entry(const Json& entry, std::size_t line);

/// The name of the `count`th of several benchmarks that one program gave the same name. They must
/// not be taken for repetitions of each other.
inline std::string numbered_name(const std::string& name, std::size_t count) {
  return count > 1 ? name + " #" + std::to_string(count) : name;
}

}  // namespace umgate
