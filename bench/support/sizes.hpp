#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace umgate {

/// "64.0 MiB".
std::string size_text(std::size_t bytes);

/// Reads bytes with an optional unit: 4096, 64KiB, 4MiB, 1.5GiB. Throws InputError.
std::size_t parse_size(std::string_view text);

/// Whether two sizes are within 1% of each other, so that 64MiB stands for the default size.
bool same_size(std::size_t one, std::size_t other);

}  // namespace umgate
