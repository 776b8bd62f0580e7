#pragma once

// The places in a page where `umgate publish` writes: a table between a pair of HTML comments, and
// a single value within a <span>. A comment would not do for a value, since Markdown ends the
// paragraph at a comment that begins a line.

#include <optional>
#include <string>
#include <vector>

#include "judge/published.hpp"
#include "support/files.hpp"

namespace umgate {

/// Whether a table may be called so: letters and digits, with single `-`, `_` or `.` between them.
bool is_table_name(std::string_view name);

/// A checksum of what a reader sees in this Markdown. Line ends, padding and escapes do not count,
/// since editors and formatters change those.
std::string digest_of(std::string_view visible);

/// `body` between its markers, with no line end after the last. `name` may be empty.
std::string marked_block(const std::string& name, Published published, const std::string& body);

/// A value in the author's own text: <span data-umgate="TABLE:ROW@COLUMN">VALUE</span>.
struct Quote {
  /// "file:line".
  std::string place;
  /// Where the value starts in the page's bytes, and what stands there now.
  std::size_t start = 0;
  std::string text;
  std::string table = {};
  std::string row = {};
  std::string column = "1";
};

/// What is to stand in the quote's marker. Empty if the table has no such value.
std::string quoted_value(const Published& published, const Quote& quote);

/// One pair of markers.
struct MarkedTable {
  std::string name;
  /// "file:line" of the first marker.
  std::string place;
  /// It has no column while the marker is bare.
  Published published = {};
  std::vector<Quote> quotes = {};
  /// Of the text that stands between the markers now.
  std::string digest = {};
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

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<MarkedTable>& tables() const { return tables_; }

  /// An empty name stands for the table that has none, or else for the page's only table. Throws
  /// InputError if there is no such table.
  [[nodiscard]] const MarkedTable& table(const std::string& name) const;

  /// The page with `block` in the place of `table`, in the page's own line ends, and with the
  /// block's values in the markers that quote them.
  [[nodiscard]] MarkedPage with(const MarkedTable& table, const std::string& block) const;

 private:
  [[nodiscard]] std::optional<std::size_t> index_of(const std::string& name) const;

  std::string text_;
  fs::path path_;
  std::vector<MarkedTable> tables_;
};

}  // namespace umgate
