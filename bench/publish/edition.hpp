#pragma once

// Puts runs into the columns of a table, and makes the table's next edition.

#include <optional>
#include <string>
#include <vector>

#include "publish/lesson.hpp"
#include "publish/markers.hpp"

namespace umgate {

/// A run that is fit to publish.
struct LessonSource {
  JudgedRun run;
  std::vector<Import> imported;
  /// The column that the author has named for it, or empty.
  std::string label;
};

/// What each source gives at the size of the column that it belongs to, to be held against that.
std::vector<Column> columns_to_check(const MarkedTable& table,
                                     const std::vector<LessonSource>& sources);

struct Edition {
  /// The table with its markers.
  std::string block;
  /// Empty if the table has no figure.
  std::string svg;
};

/// A figure that the table has already is drawn again, so that it never shows older times. Throws
/// InputError for a row that no run has, and for a column that would be lost without `replace`.
Edition next_edition(MarkedTable table, const std::vector<LessonSource>& sources, bool replace);

}  // namespace umgate
