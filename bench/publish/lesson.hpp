#pragma once

// Which rows a lesson on unified memory shows, and their values in a run.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/published.hpp"
#include "model/result.hpp"

namespace umgate {

/// Among a column's attributes if the scenario of this name passed.
inline constexpr const char* correctness_row = "correctness";

/// One run's column, with what only a table of that run alone has room for.
struct Lesson {
  Column column;
  /// Whether the figures were typed in or imported, and so were not taken in rounds.
  bool typed = false;
  /// The usual times that this GPU could have measured and the run lacks.
  std::vector<std::string> absent = {};
  /// The names of the skipped scenarios, by the reason.
  std::map<std::string, std::vector<std::string>> skips = {};
};

/// The usual rows and `more_rows`, as far as the run has them. `imported` are the run's typed
/// results, whose entries count even where no ratio uses them. With no `size` it takes the default
/// size, or else the run's only one, and throws InputError for a sweep without the default size.
Lesson lesson_from(const JudgedRun& run, const std::vector<Import>& imported,
                   const std::vector<std::string>& more_rows, std::optional<std::size_t> size = {});

/// Rows that belong together, under a heading.
struct LessonSection {
  std::string heading;
  std::vector<std::string> rows;
};

/// The author's rows as one section, or else the usual rows that some column has.
std::vector<LessonSection> sections_of(const Published& published);

bool has_row(const Published& published, const std::string& row);

/// Whether the table's text says that the results were correct.
bool claims_correctness(const Published& published);

/// What a usual row times, for a reader who has never heard of umgate. Empty for any other row.
std::string words_of(const std::string& row);

/// "Tesla T4, driver 580.173.02, CUDA 13.0", as far as that is known.
std::string machine_of(const Column& column);

/// To the microsecond, or with three digits where that is finer.
std::string milliseconds_text(double seconds);

}  // namespace umgate
