#pragma once

// The files that `calibrate` and `accept` write.

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/common_options.hpp"
#include "judge/judge.hpp"
#include "judge/judged_run.hpp"
#include "thresholds/threshold_set.hpp"

namespace umgate {

/// What `--output` names: one calibration, or a folder with one for each GPU or pool.
class CalibrationFiles {
 public:
  /// Gets the file as it is at that moment, if there is one.
  using Change = std::function<ThresholdFile(const std::optional<ThresholdFile>& old)>;
  enum class Copy { none, kept };

  /// Makes the folder and reads what is there. Throws InputError if either cannot be done.
  CalibrationFiles(fs::path output, const CommonOptions& options);

  [[nodiscard]] bool is_folder() const { return fs::is_directory(output_); }

  /// If there is no calibration yet and the GPUs that are still in use need several, makes
  /// `--output` a folder. Throws InputError if it names a file.
  void make_room_for(const std::vector<JudgedRun>& runs) const;

  /// Judges by these files too, whether or not the options load them.
  [[nodiscard]] Judge judge() const;

  /// As they were read, or last changed.
  [[nodiscard]] const std::vector<ThresholdFile>& calibrations() const { return calibrations_; }
  [[nodiscard]] std::optional<ThresholdFile> at(const fs::path& path) const;

  /// The file for the run's pool if it has one, or else for its GPU. It need not exist yet.
  [[nodiscard]] fs::path path_for(const JudgedRun& run) const;
  /// Of the files that judge the run, the one that judges the fewest others; or else `path_for`.
  [[nodiscard]] fs::path path_judging(const JudgedRun& run) const;

  /// Changes one file whole, and keeps its comments. If `change` throws, or gives something that
  /// later runs could not load, the file stays as it is. Returns a line for the user, if any.
  std::string change(const fs::path& path, Copy copy, const Change& change);

  /// What to do so that later runs with these options load the changed files. Empty if they will.
  [[nodiscard]] std::string advice() const;

 private:
  fs::path output_;
  const CommonOptions& options_;
  std::vector<ThresholdFile> calibrations_;
  // What later runs will load. It is read at the first change only, since a fleet has many files.
  std::optional<Thresholds> thresholds_;
};

/// A calibration's UUID and its pool's name. At most one of them is set.
std::pair<std::string, std::string> key_of(const ThresholdFile& file);

/// Throws InputError if the run is simulated and this program is not.
void refuse_simulated(const JudgedRun& run);

}  // namespace umgate
