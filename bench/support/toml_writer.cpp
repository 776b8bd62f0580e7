#include "support/toml_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/formatting.hpp"
#include "support/toml_table.hpp"

namespace umgate {
namespace {

std::string key_text(const std::string& key) {
  const bool bare =
      std::ranges::all_of(key, [](char c) { return (c >= 'a' && c <= 'z') || c == '_'; });
  return bare && !key.empty() ? key : TomlTable::quoted(key);
}

std::string value_text(const TomlWriter::Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{:.6g}", *number);
  if (const auto* text = std::get_if<std::string>(&value)) return TomlTable::quoted(*text);
  auto texts = std::get<std::vector<std::string>>(value);
  for (auto& text : texts) text = TomlTable::quoted(text);
  return '[' + join(texts) + ']';
}

}  // namespace

void TomlWriter::comment(const std::string& line) { text_ += "# " + line + '\n'; }

void TomlWriter::table(const std::string& name) { text_ += "\n[" + name + "]\n"; }

void TomlWriter::value(const std::string& key, const Value& content) {
  text_ += key_text(key) + " = " + value_text(content) + '\n';
}

void TomlWriter::row(const std::string& key, const Row& content) {
  std::vector<std::string> cells;
  for (const auto& [name, cell] : content)
    cells.push_back(key_text(name) + " = " + value_text(cell));
  text_ += key_text(key) + " = { " + join(cells) + " }\n";
}

}  // namespace umgate
