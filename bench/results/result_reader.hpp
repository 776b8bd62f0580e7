#pragma once

#include <string>

#include "model/result.hpp"

namespace umgate {

/// Reads one of umgate's own results, or a file that an importer knows. Both functions throw an
/// InputError that names the file and the line.
Result parse_result(std::string text, const fs::path& path);
Result read_result(const fs::path& path);

/// Null for a file that another program wrote.
const OwnResult* as_own(const Result& result);

}  // namespace umgate
