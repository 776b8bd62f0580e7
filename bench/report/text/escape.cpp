#include "report/text/escape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "report/text/terminal.hpp"

namespace umgate {
namespace {

const char* entity_of(char c) {
  switch (c) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    default:
      return nullptr;
  }
}

}  // namespace

std::string xml(std::string_view text) {
  std::string escaped;
  for (const char c : inert(text)) {
    if (const char* entity = entity_of(c)) {
      escaped += entity;
    } else if (c == '"' || c == '\'') {
      escaped += c == '"' ? "&quot;" : "&#39;";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string markdown(std::string_view text) {
  constexpr std::string_view markup = "\\`*_[]|~#$@{}";
  const std::string line = inert(text);
  std::string escaped;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char c = line[at];
    if (const char* entity = entity_of(c)) {
      escaped += entity;
      continue;
    }
    const bool link = line.compare(at, 3, "://") == 0 || (c == '.' && escaped.ends_with("www"));
    const bool bullet = at == 0 && (c == '-' || c == '+') && line.compare(1, 1, " ") == 0;
    if (link || bullet || markup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string shell_word(std::string_view text) {
  const auto among = [](std::string_view signs) {
    return [signs](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
             signs.find(c) != std::string_view::npos;
    };
  };
  const auto quotable = among("/._-+,= ()");
  if (!text.empty() && std::ranges::all_of(text, among("/._-+,="))) return std::string(text);
  if (std::ranges::all_of(text, quotable)) return fmt::format("'{}'", text);
  std::string word = "$'";
  for (const char c : text) {
    word +=
        quotable(c) ? std::string(1, c) : fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
  }
  return word + '\'';
}

std::string percent_encoded(std::string_view text, std::string_view special) {
  std::string encoded;
  for (const char c : text) {
    if (special.find(c) == std::string_view::npos) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

}  // namespace umgate
