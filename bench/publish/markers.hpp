#pragma once

// The pairs of HTML comments between which `umgate publish` writes, and the record in the first of
// each pair.

#include <optional>
#include <string>
#include <vector>

#include "judge/published.hpp"
#include "support/files.hpp"

namespace umgate {

/// Raise it when a key changes its meaning, and go on reading the older ones. A new key needs none.
inline constexpr int marker_format = 1;

/// Whether a table may be called so: letters and digits, with single `-`, `_` or `.` between them.
bool is_table_name(std::string_view name);

/// A checksum of what a reader sees in this Markdown. Line ends, padding and escapes do not count,
/// since editors and formatters change those.
std::string digest_of(std::string_view visible);

/// `body` between its markers, with no line end after the last. `name` may be empty.
std::string marked_block(const std::string& name, const Published& published,
                         const std::string& body);

/// One pair of markers.
struct MarkedTable {
  std::string name;
  /// "file:line" of the first marker.
  std::string place;
  /// Nothing while the marker is bare.
  std::optional<Published> published;
  /// Of the text that stands between the markers now.
  std::string digest;
  /// Where each marker starts in the page's bytes.
  std::size_t start = 0;
  std::size_t end = 0;
};

/// A Markdown file with one or more pairs of markers.
class MarkedPage {
 public:
  /// Throws InputError, naming the file, the line, the cause and the lines to paste.
  MarkedPage(std::string text, const fs::path& path);
  static MarkedPage read(const fs::path& path);

  [[nodiscard]] const std::vector<MarkedTable>& tables() const { return tables_; }

  /// An empty name stands for the table that has none, or else for the page's only table. Throws
  /// InputError if there is no such table.
  [[nodiscard]] const MarkedTable& table(const std::string& name) const;

  /// The page's bytes with `block` in the place of `table`, in the page's own line ends.
  [[nodiscard]] std::string with(const MarkedTable& table, const std::string& block) const;

 private:
  std::string text_;
  fs::path path_;
  std::vector<MarkedTable> tables_;
};

}  // namespace umgate
