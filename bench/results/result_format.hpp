#pragma once

#include <array>
#include <string_view>

namespace umgate {

inline constexpr int result_format = 2;

/// The format of an attempt with another side. An older umgate refuses it, where it would otherwise
/// judge one side alone. All other files stay readable by it.
inline constexpr int paired_result_format = 3;

/// What the names of the other side's entries start with.
inline constexpr std::string_view other_side_prefix = "against:";

/// How each Status is spelled in a result file, in the order of the enumeration.
inline constexpr std::array<std::string_view, 7> status_names = {
    "unfinished", "complete", "skipped", "left-out", "no-gpu", "busy", "error"};

}  // namespace umgate
