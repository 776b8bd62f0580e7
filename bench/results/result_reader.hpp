#pragma once

#include <string>

#include "model/result.hpp"

namespace umgate {

/// Both throw InputError, naming the file and the line.
Result parse_result(std::string text, const fs::path& path);
Result read_result(const fs::path& path);

}  // namespace umgate
