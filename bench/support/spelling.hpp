#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace umgate {

/// How many letters must be added, removed or replaced. Letter case does not count, so that "NS" is
/// nearer to "ns" than to "ms".
std::size_t edit_distance(std::string_view from, std::string_view to);

/// "unknown <kind> '<word>'; did you mean '<nearest>'?"
std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& valid);

}  // namespace umgate
