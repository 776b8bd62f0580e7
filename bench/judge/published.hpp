#pragma once

// What a lesson has published, and whether a later run bears it out.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

/// What one run gave a table. Each map is by the name of a row, and its numbers are as printed.
struct Column {
  /// The author's name for it, or empty.
  std::string label;
  std::string gpu;
  std::size_t size = 0;
  bool simulated = false;
  std::map<std::string, double> ratios = {};
  /// In milliseconds.
  std::map<std::string, double> times = {};
  std::map<std::string, std::string> attributes = {};
  /// When and with what it was measured. A later run may differ in these, and still agree.
  std::map<std::string, std::string> about = {};
  /// Of each ratio, and of each time in seconds. A column that was read from a page has none.
  std::map<std::string, Estimate> estimates = {};

  /// The row's value as a reader sees it, with its unit. Empty if the column lacks the row.
  [[nodiscard]] std::string text_of(const std::string& row) const;
};

/// What a lesson's marker records of its table.
struct Published {
  /// How far a ratio and a time may move, as fractions of their published values. Two runs that a
  /// published lesson takes as agreeing differ by 20% in a ratio, and by just under 40% in a time.
  double tolerance = 0.30;
  double time_tolerance = 0.40;
  /// The author's choice, in order. With none, the table has the usual rows.
  std::vector<std::string> rows = {};
  std::vector<Column> columns = {};
  /// Of the visible text. The first release recorded none.
  std::string digest = {};
  /// The path of the table's figure from the lesson's folder, if it has one.
  std::string figure = {};
  std::string figure_digest = {};

  /// The index of the column with this label, or else with this number, counted from 1.
  [[nodiscard]] std::optional<std::size_t> column_named(const std::string& name) const;

  /// What a reader is to call a column: its label, or else its GPU.
  [[nodiscard]] std::string heading_of(std::size_t column) const;
};

/// A published value beside that of a later run.
struct RecheckedRow {
  std::string name;
  std::string then;
  /// Empty if the run did not measure it.
  std::string now;
  /// As a fraction, for a number that both have.
  std::optional<double> change;
  Verdict verdict = Verdict::fail;
  std::size_t column = 0;
};

/// The newest run, whatever its verdict, since no older one may stand in for it. Throws InputError
/// if the runs are of several GPUs, or if their dates do not tell which is the newest.
JudgedRun run_to_publish(std::vector<JudgedRun> runs);

/// The column of `published` that each of `runs` belongs to, if there is one. A run with a label
/// goes by that. The others take the last columns of their model of GPU, in order.
std::vector<std::optional<std::size_t>> columns_for(const Published& published,
                                                    const std::vector<Column>& runs);

/// Why `now` can say nothing of what `then` holds, if that is so.
std::optional<std::string> mismatch_of(const Column& then, const Column& now);

/// Each of `rows` that the column holds as a ratio, a time or an attribute. It passes if `now` has
/// it too: a number within its tolerance, and an attribute unchanged.
std::vector<RecheckedRow> recheck(const Published& published, std::size_t column, const Column& now,
                                  const std::vector<std::string>& rows);

/// What would be lost by writing `next` over `earlier`, unless it is a newer take of the same.
std::optional<std::string> loss_by_replacing(const Column& earlier, const Column& next);

}  // namespace umgate
