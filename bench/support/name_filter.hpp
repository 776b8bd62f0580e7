#pragma once

#include <functional>
#include <string>

namespace umgate {

/// A test of names, as Google Benchmark's --benchmark_filter makes it: the extended regular
/// expression may match any part of a name, and a leading `-` selects the names that it does not
/// match. Throws InputError if the expression is not valid.
std::function<bool(const std::string&)> name_filter(const std::string& expression);

}  // namespace umgate
