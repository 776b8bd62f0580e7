#pragma once

// Names with one `*`, which stands for any text.

#include <optional>
#include <string>
#include <string_view>

namespace umgate {

/// The text that the first `*` of `pattern` stands for in `name`, or nothing if they do not match.
/// A pattern without a `*` matches only itself, and gives an empty text.
inline std::optional<std::string> match_pattern(std::string_view pattern, std::string_view name) {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name ? std::optional("") : std::nullopt;
  if (name.size() + 1 < pattern.size() || !name.starts_with(pattern.substr(0, star)) ||
      !name.ends_with(pattern.substr(star + 1))) {
    return std::nullopt;
  }
  return std::string(name.substr(star, name.size() + 1 - pattern.size()));
}

/// The pattern with `text` in place of its first `*`.
inline std::string fill_pattern(std::string pattern, const std::string& text) {
  const std::size_t star = pattern.find('*');
  return star == std::string::npos ? pattern : pattern.replace(star, 1, text);
}

}  // namespace umgate
