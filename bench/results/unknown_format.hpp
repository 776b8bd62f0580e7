#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace umgate {

/// For a file that could not be read: what it seems to be, and what to give instead. Nothing if it
/// looks like no format that people are known to try.
std::optional<std::string> seeming_format(std::string_view text);

}  // namespace umgate
