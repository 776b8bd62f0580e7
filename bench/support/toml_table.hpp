#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

/// A table of a TOML file. Every mistake is an InputError that names the file and the line.
class TomlTable {
 public:
  static TomlTable read(const fs::path& path);
  /// Reads text that is in memory. Errors name `path`.
  static TomlTable parse(const std::string& text, const fs::path& path);

  /// The keys in the order in which the file has them.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// Fails on any other key, and suggests the nearest valid one.
  void allow_only(const std::vector<std::string>& valid) const;

  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] bool is_text(const std::string& key) const;
  /// The line on which the table starts.
  [[nodiscard]] std::size_t line() const;
  /// The key's line, or the table's own where the key is absent.
  [[nodiscard]] std::size_t line(const std::string& key) const;

  /// A finite integer or float.
  [[nodiscard]] std::optional<double> number(const std::string& key) const;
  [[nodiscard]] double required_number(const std::string& key) const;
  /// These give an empty value where the key is absent.
  [[nodiscard]] std::string text(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;
  [[nodiscard]] bool flag(const std::string& key) const;
  /// Fails unless the key is there and holds a table.
  [[nodiscard]] TomlTable table(const std::string& key) const;
  /// Fails unless the key is there and holds a table, or a list of tables.
  [[nodiscard]] std::vector<TomlTable> tables(const std::string& key) const;

  /// Throws an InputError that gives `cause` at the line of `key`.
  [[noreturn]] void fail(const std::string& key, const std::string& cause) const;

 private:
  struct Node;
  explicit TomlTable(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  std::shared_ptr<const Node> node_;
};

}  // namespace umgate
