#pragma once

#include <string>
#include <string_view>

namespace umgate {

/// One line that makes a GitHub annotation of this level. `title` and `text` may come from users.
std::string workflow_command(const char* level, std::string_view title, const std::string& text,
                             bool simulated);

}  // namespace umgate
