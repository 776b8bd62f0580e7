#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace umgate {

/// Writes a TOML file in the order of the calls, with one line a key, so that it diffs well.
class TomlWriter {
 public:
  /// A double is written to six significant digits.
  using Value = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>>;
  using Row = std::vector<std::pair<std::string, Value>>;

  /// Starts a table. `name` holds only bare keys, joined by dots.
  void table(const std::string& name);
  void value(const std::string& key, const Value& content);
  /// An inline table.
  void row(const std::string& key, const Row& content);
  /// A list of inline tables, each on its own line. A single one is written without the list.
  void rows(const std::string& key, const std::vector<Row>& contents);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace umgate
