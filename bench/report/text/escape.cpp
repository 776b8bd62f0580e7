#include "report/text/escape.hpp"

#include <fmt/format.h>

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
