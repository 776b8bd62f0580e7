#pragma once

#include <array>
#include <string_view>

namespace umgate {

inline constexpr int result_format = 2;

/// How each Status is spelled in a result file, in the order of the enumeration.
inline constexpr std::array<std::string_view, 7> status_names = {
    "unfinished", "complete", "skipped", "left-out", "no-gpu", "busy", "error"};

}  // namespace umgate
