#include "support/toml_table.hpp"

#include <fmt/format.h>
#include <toml.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

#include <umgate/error.hpp>

#include "support/spelling.hpp"

namespace umgate {
namespace {

// toml11 recurses on nesting, and takes time quadratic in the number of lines.
constexpr std::size_t size_limit = 256U << 10U;
constexpr std::size_t line_limit = 4096;
constexpr int depth_limit = 32;

// toml11 4 renamed this.
template <typename Location>
std::size_t first_line(const Location& location) {
  if constexpr (requires { location.first_line_number(); }) {
    return location.first_line_number();
  } else {
    return location.line();
  }
}

// The index past the comment or string that starts at `start`, or past any other character.
std::size_t token_end(std::string_view text, std::size_t start) {
  const char first = text[start];
  if (first == '#') return std::min(text.find('\n', start), text.size());
  if (first != '"' && first != '\'') return start + 1;
  const std::string triple(3, first);
  const std::string close = text.substr(start).starts_with(triple) ? triple : triple.substr(2);
  std::size_t at = start + close.size();
  while (at < text.size() && !text.substr(at).starts_with(close)) {
    at += first == '"' && text[at] == '\\' ? 2U : 1U;
  }
  // A multi-line string may end in quotes of its own.
  return std::min(text.find_first_not_of(first, at), text.size());
}

void check_limits(std::string_view text, const fs::path& path) {
  const auto refuse = [&](std::size_t at, const std::string& cause) {
    const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
    throw InputError(fmt::format("{}:{}: {}", path.string(), line, cause));
  };
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); at = token_end(text, at)) {
    if (text[at] == '[' || text[at] == '{') ++depth;
    if (text[at] == ']' || text[at] == '}') --depth;
    if (depth > depth_limit) refuse(at, fmt::format("nested more than {} deep", depth_limit));
  }
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (end - start > line_limit) refuse(start, fmt::format("a line of over {} bytes", line_limit));
    start = end + 1;
  }
}

// toml11 4 reports syntax errors as a list.
template <typename Failure>
std::size_t failure_line(const Failure& failure) {
  if constexpr (requires { failure.errors(); }) {
    return first_line(failure.errors().at(0).locations().at(0).first);
  } else {
    return first_line(failure.location());
  }
}

}  // namespace

struct TomlTable::Node {
  fs::path path;
  toml::value value;

  [[nodiscard]] const toml::value* find(const std::string& key) const {
    return value.contains(key) ? &value.at(key) : nullptr;
  }
};

TomlTable TomlTable::read(const fs::path& path) {
  const std::string text = read_file(path, size_limit);
  check_limits(text, path);
  std::istringstream stream(text + "\n");
  try {
    return TomlTable(std::make_shared<const Node>(Node{path, toml::parse(stream, path.string())}));
  } catch (const toml::syntax_error& failure) {
    throw InputError(fmt::format("{}:{}: not valid TOML\n{}", path.string(), failure_line(failure),
                                 failure.what()));
  } catch (const std::exception& failure) {
    // toml11 3 throws standard exceptions on bytes that are not UTF-8.
    throw InputError(fmt::format("{}: not valid TOML in UTF-8: {}", path.string(), failure.what()));
  }
}

std::string TomlTable::quoted(const std::string& text) {
  std::string out = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);

    if (code < 0x20 || code == 0x7F || c == '"' || c == '\\') {
      out += fmt::format("\\u{:04X}", code);
    } else {
      out += c;
    }
  }
  return out + '"';
}

std::vector<std::string> TomlTable::keys() const {
  std::vector<std::pair<std::size_t, std::string>> placed;
  for (const auto& entry : node_->value.as_table()) {
    placed.emplace_back(line(entry.first), entry.first);
  }
  std::sort(placed.begin(), placed.end());
  std::vector<std::string> names;
  names.reserve(placed.size());
  for (auto& entry : placed) names.push_back(std::move(entry.second));
  return names;
}

void TomlTable::allow_only(const std::vector<std::string>& valid) const {
  for (const auto& entry : node_->value.as_table()) {
    if (std::find(valid.begin(), valid.end(), entry.first) == valid.end()) {
      fail(entry.first, unknown_word("key", entry.first, valid));
    }
  }
}

bool TomlTable::has(const std::string& key) const { return node_->find(key) != nullptr; }

bool TomlTable::is_text(const std::string& key) const {
  return has(key) && node_->find(key)->is_string();
}

std::size_t TomlTable::line(const std::string& key) const {
  return first_line((has(key) ? *node_->find(key) : node_->value).location());
}

std::optional<double> TomlTable::number(const std::string& key) const {
  const auto* value = node_->find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is_integer()) return static_cast<double>(value->as_integer());
  if (!value->is_floating() || !std::isfinite(value->as_floating())) {
    fail(key, "'" + key + "' must be a finite number, such as 1.05, with no quotes");
  }
  return value->as_floating();
}

double TomlTable::required_number(const std::string& key) const {
  if (const auto value = number(key)) return *value;
  fail(key, "'" + key + "' is missing");
}

std::string TomlTable::text(const std::string& key) const {
  if (!has(key)) return "";
  if (!is_text(key)) fail(key, "'" + key + "' must be text in quotes");
  return toml::get<std::string>(*node_->find(key));
}

std::vector<std::string> TomlTable::texts(const std::string& key) const {
  try {
    return has(key) ? toml::get<std::vector<std::string>>(*node_->find(key))
                    : std::vector<std::string>();
  } catch (const toml::type_error&) {
    fail(key, "'" + key + "' must be a list of texts, such as [\"Tesla T4\"]");
  }
}

bool TomlTable::flag(const std::string& key) const {
  if (has(key) && !node_->find(key)->is_boolean()) fail(key, "'" + key + "' must be true or false");
  return has(key) && node_->find(key)->as_boolean();
}

TomlTable TomlTable::table(const std::string& key) const {
  if (!has(key) || !node_->find(key)->is_table()) fail(key, "'" + key + "' must be a table");
  return TomlTable(std::make_shared<const Node>(Node{node_->path, *node_->find(key)}));
}

void TomlTable::fail(const std::string& key, const std::string& cause) const {
  throw InputError(fmt::format("{}:{}: {}", node_->path.string(), line(key), cause));
}

}  // namespace umgate
