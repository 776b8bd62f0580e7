#pragma once

// Picks out of a run the times and ratios that a lesson on unified memory shows.

#include <optional>
#include <string>
#include <vector>

#include "judge/published.hpp"
#include "model/result.hpp"

namespace umgate {

struct LessonTime {
  std::string arm;
  /// What the arm does, for a reader who has never heard of umgate.
  std::string words;
  Estimate seconds;
};

/// Times that belong together, under a heading.
struct LessonGroup {
  std::string heading;
  std::vector<LessonTime> times;
};

struct Lesson {
  /// The run's own, without the host's name.
  Facts facts;
  std::string day;
  bool simulated = false;
  std::size_t size = default_size;
  /// Whether the figures were typed in or imported, and so were not taken in rounds.
  bool typed = false;
  /// None of them is empty.
  std::vector<LessonGroup> groups;
  std::vector<std::pair<std::string, Estimate>> ratios;
  /// The arms that this GPU could have timed and the run lacks.
  std::vector<std::string> absent;
  /// The names of the skipped scenarios, by the reason.
  std::map<std::string, std::vector<std::string>> skips;
  bool data_checked = false;
};

/// At the default size, or else at the run's only one. `imported` are the run's typed results,
/// whose entries count even where no ratio uses them. Throws InputError for a sweep without the
/// default size, and for a run that neither timed nor skipped anything that a lesson shows.
Lesson lesson_from(const JudgedRun& run, const std::vector<Import>& imported);

/// What the marker is to record, but for the digest and the figure.
Published record_of(const Lesson& lesson, double tolerance);

}  // namespace umgate
