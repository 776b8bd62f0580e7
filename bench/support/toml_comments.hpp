#pragma once

#include <string>

namespace umgate {

/// The TOML `text`, with each comment of `old_text` above or beside the same key of the same table.
/// Those whose key is gone come last. Those that start with `except` are left out.
std::string with_comments_of(const std::string& old_text, const std::string& text,
                             const std::string& except);

}  // namespace umgate
