#pragma once

#include <string>

#include "model/result.hpp"

namespace umgate {

/// The text of a result file, which is Google Benchmark JSON.
std::string result_text(const Attempt& attempt);
std::string result_text(const Inspection& inspection);

}  // namespace umgate
