#include "publish/edition.hpp"

#include <fmt/format.h>

#include <set>

#include <umgate/error.hpp>

#include "publish/lesson_figure.hpp"
#include "publish/lesson_table.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// The source's values of all that the page prints of the table, or could print as usual.
Lesson lesson_for(const MarkedTable& table, const LessonSource& source,
                  std::optional<std::size_t> size = {}) {
  std::vector<std::string> rows = table.published.rows;
  for (const Quote& quote : table.quotes) add_once(rows, quote.row);
  Lesson lesson = lesson_from(source.run, source.imported, rows, size);
  lesson.column.label = source.label;
  return lesson;
}

std::vector<std::optional<std::size_t>> places_of(const MarkedTable& table,
                                                  const std::vector<LessonSource>& sources) {
  std::vector<Column> columns;
  columns.reserve(sources.size());
  for (const LessonSource& source : sources) {
    columns.push_back({source.label, value_of(source.run.facts, fact::gpu_name)});
  }
  return columns_for(table.published, columns);
}

// A chosen or quoted row that is misspelt must not become a blank. A quote of another column may
// wait for that column's run, and fails the check until then.
void require_rows(const MarkedTable& table, const std::set<std::size_t>& written) {
  const auto refuse = [](const std::string& place, const std::string& row) {
    throw InputError(
        fmt::format("{}: the run has no time, ratio or attribute '{}'; 'umgate check --verbose' "
                    "shows what it has",
                    place, row));
  };
  for (const std::string& row : table.published.rows) {
    if (!has_row(table.published, row)) refuse(table.place, row);
  }
  for (const Quote& quote : table.quotes) {
    const auto column = table.published.column_named(quote.column);
    if (column && written.contains(*column) && quoted_value(table.published, quote).empty()) {
      refuse(quote.place, quote.row);
    }
  }
}

// Returns the last source's lesson.
Lesson add_sources(MarkedTable& table, const std::vector<LessonSource>& sources, bool replace) {
  auto& columns = table.published.columns;
  auto places = places_of(table, sources);
  // Only a label, or several runs at once, say that a column is to be added.
  if (sources.size() == 1 && sources[0].label.empty() && !places[0] && !columns.empty()) {
    if (columns.size() > 1) {
      throw InputError(table.place + ": no column is of this run's GPU; name one with --column");
    }
    places[0] = 0;
  }
  Lesson lesson;
  std::set<std::size_t> written;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    lesson = lesson_for(table, sources[index]);
    if (lesson.column.estimates.empty() && lesson.skips.empty() && table.published.rows.empty()) {
      throw InputError(sources[index].run.path.string() +
                       ": holds none of the lesson's rows; run ctest -L quick");
    }
    const std::size_t place = places[index].value_or(columns.size());
    if (!written.insert(place).second) throw InputError("--column names one column twice");
    if (place == columns.size()) columns.push_back(lesson.column);
    if (const auto loss = loss_by_replacing(columns[place], lesson.column); loss && !replace) {
      throw InputError(fmt::format(
          "{}: {}. Give this run a column of its own with --column, or a table with --name, or "
          "write over that one with --replace",
          table.place, *loss));
    }
    lesson.column.label = columns[place].label;
    columns[place] = lesson.column;
  }
  require_rows(table, written);
  return lesson;
}

}  // namespace

std::vector<Column> columns_to_check(const MarkedTable& table,
                                     const std::vector<LessonSource>& sources) {
  if (table.published.columns.empty()) {
    throw InputError(table.place + ": nothing is published there, so there is nothing to check");
  }
  std::vector<Column> columns;
  for (const auto& place : places_of(table, sources)) {
    const LessonSource& source = sources[columns.size()];
    if (!place && !source.label.empty()) {
      throw InputError(table.place + ": the table has no column '" + source.label + "'");
    }
    columns.push_back(
        lesson_for(table, source, table.published.columns[place.value_or(0)].size).column);
  }
  return columns;
}

Edition next_edition(MarkedTable table, const std::vector<LessonSource>& sources, bool replace) {
  const Lesson newest = add_sources(table, sources, replace);
  Published& published = table.published;
  const std::string svg = published.figure.empty() ? "" : lesson_svg(published);
  if (svg.empty()) published.figure.clear();
  published.figure_digest = svg.empty() ? "" : digest_of(svg);
  return {marked_block(table.name, published, lesson_markdown(published, newest)), svg};
}

}  // namespace umgate
