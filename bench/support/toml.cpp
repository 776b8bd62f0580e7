// TomlTable and TomlWriter share this file because toml11 is slow to compile, and because its
// versions 3 and 4 differ in ways that are best kept in one place.

#include <fmt/format.h>
#include <toml.hpp>

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <sstream>

#include <umgate/error.hpp>

#include "support/formatting.hpp"
#include "support/sizes.hpp"
#include "support/spelling.hpp"
#include "support/toml_table.hpp"
#include "support/toml_writer.hpp"

namespace umgate {
namespace {

// toml11 has no limits of its own. It overflows the stack on deep nesting or on a key with very
// many dots, and takes time quadratic in the number of lines.
constexpr std::size_t size_limit = 256U << 10U;
constexpr std::size_t line_limit = 4096;
constexpr int depth_limit = 32;

// toml11 4 renamed `line` to `first_line_number`.
template <typename Location>
std::size_t first_line(const Location& location) {
  if constexpr (requires { location.first_line_number(); }) {
    return location.first_line_number();
  } else {
    return location.line();
  }
}

void check_limits(const std::string& text, const fs::path& path) {
  std::istringstream lines(text);
  int depth = 0;
  std::size_t number = 1;
  for (std::string line, skipped; std::getline(lines, line); ++number) {
    const auto refuse = [&](const std::string& cause) {
      throw InputError(fmt::format("{}:{}: {}", path.string(), number, cause));
    };
    if (line.size() > line_limit) refuse(fmt::format("a line of over {} bytes", line_limit));
    std::istringstream rest(line);
    for (char c = 0; rest >> c && c != '#';) {
      if (c == '"' || c == '\'') rest.unget() >> std::quoted(skipped, c, c == '"' ? '\\' : '\0');
      if (c == '[' || c == '{') ++depth;
      if (c == ']' || c == '}') depth = std::max(depth - 1, 0);
      if (depth > depth_limit) refuse(fmt::format("nested more than {} deep", depth_limit));
    }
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

// toml11 4 keeps the layout in the value, and writes six digits by default. Version 3 takes both as
// arguments.
template <typename Value>
std::string on_one_line(const Value& given) {
  if constexpr (requires { given.as_array_fmt(); }) {
    Value value = given;
    if (value.is_array()) value.as_array_fmt().fmt = decltype(value.as_array_fmt().fmt)::oneline;
    return toml::format(value);
  } else {
    return toml::format(given, std::numeric_limits<std::size_t>::max(), 6);
  }
}

std::string assignment(const std::string& key, const std::string& value) {
  const bool bare = !key.empty() && std::ranges::all_of(key, [](char c) {
    return (c >= 'a' && c <= 'z') || c == '_';
  });
  return (bare ? key : on_one_line(toml::value(key))) + " = " + value;
}

std::string value_text(const TomlWriter::Value& value) {
  return std::visit([](const auto& content) { return on_one_line(toml::value(content)); }, value);
}

std::string row_text(const TomlWriter::Row& row) {
  std::vector<std::string> cells;
  cells.reserve(row.size());
  for (const auto& [name, cell] : row) cells.push_back(assignment(name, value_text(cell)));
  return "{ " + join(cells) + " }";
}

}  // namespace

struct TomlTable::Node {
  fs::path path;
  toml::value value;

  [[nodiscard]] const toml::value* find(const std::string& key) const {
    return value.contains(key) ? &value.at(key) : nullptr;
  }
};

TomlTable TomlTable::read(const fs::path& path) { return parse(read_file(path, size_limit), path); }

TomlTable TomlTable::parse(const std::string& text, const fs::path& path) {
  if (text.size() > size_limit) {
    throw InputError(path.string() + ": larger than the limit of " + size_text(size_limit));
  }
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

std::size_t TomlTable::line() const { return first_line(node_->value.location()); }

std::size_t TomlTable::line(const std::string& key) const {
  return has(key) ? first_line(node_->find(key)->location()) : line();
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

std::vector<TomlTable> TomlTable::tables(const std::string& key) const {
  if (!has(key) || !node_->find(key)->is_array()) return {table(key)};
  std::vector<TomlTable> all;
  for (const auto& value : node_->find(key)->as_array()) {
    if (!value.is_table()) fail(key, "'" + key + "' must be a table, or a list of tables");
    all.push_back(TomlTable(std::make_shared<const Node>(Node{node_->path, value})));
  }
  return all;
}

void TomlTable::fail(const std::string& key, const std::string& cause) const {
  throw InputError(fmt::format("{}:{}: {}", node_->path.string(), line(key), cause));
}

// toml11 spells every value. The lines are laid out here, since its tables keep no order.

void TomlWriter::table(const std::string& name) { text_ += "\n[" + name + "]\n"; }

void TomlWriter::value(const std::string& key, const Value& content) {
  text_ += assignment(key, value_text(content)) + '\n';
}

void TomlWriter::row(const std::string& key, const Row& content) {
  text_ += assignment(key, row_text(content)) + '\n';
}

void TomlWriter::rows(const std::string& key, const std::vector<Row>& contents) {
  if (contents.size() == 1) {
    row(key, contents.front());
    return;
  }
  text_ += assignment(key, "[") + '\n';
  for (const Row& content : contents) text_ += "  " + row_text(content) + ",\n";
  text_ += "]\n";
}

}  // namespace umgate
