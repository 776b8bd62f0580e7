#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace umgate {

/// "unknown <kind> '<word>'; did you mean '<nearest>'?"
std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& valid);

}  // namespace umgate
