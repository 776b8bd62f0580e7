#pragma once

// Which run may go into a lesson, and whether a later run bears out what was published.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

/// What a lesson's marker records of its table.
struct Published {
  /// How far a ratio may move, as a fraction of its published value.
  double tolerance = 0;
  std::string gpu;
  std::size_t size = 0;
  bool simulated = false;
  std::map<std::string, double> ratios;
  /// Of the visible text. The first release recorded none.
  std::string digest = {};
  /// The path of the table's figure from the lesson's folder, if it has one.
  std::string figure = {};
  std::string figure_digest = {};
};

struct RecheckedRatio {
  std::string id;
  double published = 0;
  /// Absent if the run did not measure it.
  std::optional<Estimate> now;
  Verdict verdict = Verdict::not_measured;
};

struct Recheck {
  /// A pass or a failure.
  Verdict verdict = Verdict::pass;
  std::vector<RecheckedRatio> ratios;
  std::vector<Problem> problems;
  std::vector<std::string> notes;
};

/// The newest run, whatever its verdict, since no older one may stand in for it. Throws InputError
/// if the runs are of several GPUs, or if their dates do not tell which is the newest.
JudgedRun run_to_publish(std::vector<JudgedRun> runs);

/// Null if the run did not measure the ratio at that size. A scenario with no size fits any.
const JudgedRatio* measured_ratio(const JudgedRun& run, std::string_view id, std::size_t size);

/// It passes if the visible text is as it was published, and every published ratio was measured
/// again, on the same model of GPU and at the same size, within the tolerance. The digests are
/// those of the visible text and of the figure as they are now; a missing figure's is empty.
Recheck recheck(const Published& published, const std::string& digest,
                const std::string& figure_digest, const JudgedRun& run);

/// What would be lost by writing `next` over `earlier`, unless it is a newer take of the same
/// table.
std::optional<std::string> loss_by_replacing(const Published& earlier, const Published& next);

}  // namespace umgate
