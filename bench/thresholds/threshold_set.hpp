#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "thresholds/bounds.hpp"

namespace umgate {

/// Every threshold file that a command may use, and the rules that choose among them.
class Thresholds {
 public:
  /// `paths` are files and folders from `--thresholds`, the nearest first. Reads them all and
  /// throws InputError for any mistake, whichever GPU the file is for.
  Thresholds(const std::vector<fs::path>& paths, const fs::path& shipped);

  /// No files at all, for results that hold nothing to bound.
  Thresholds() : files_only_(true), search_folders_(false) {}

  /// Throws InputError if a file bounds a ratio that is not among `known`. Calibrations may.
  void check_ratios(const std::set<std::string>& known) const;

  /// Whether only files were named. They apply as they are, whatever the GPU.
  [[nodiscard]] bool needs_no_gpu() const { return files_only_; }

  /// Whether some file names this entry, or a pattern for it, as a numerator or a denominator.
  [[nodiscard]] bool uses_entry(const std::string& name) const;

  /// The files for the GPU that `facts` describes. Real results never get a simulated calibration.
  [[nodiscard]] Bounds select(const Facts& facts, bool simulated) const;

  /// From now on `select` gives bounds that have `limits_only` set.
  void ignore_calibrations() { calibrations_ = false; }

  /// Adds a calibration, which then applies to the GPU or the pool that it is of. It takes the
  /// place of one that was read from the same path. Throws InputError if it would rival another
  /// file of its folder.
  void add(ThresholdFile calibration);

 private:
  using File = std::shared_ptr<const ThresholdFile>;
  using Folder = std::vector<File>;

  File load(const fs::path& path, std::vector<fs::path> trail = {});
  [[nodiscard]] fs::path find_base(const ThresholdFile& file) const;
  [[nodiscard]] bool is_general(const File& file) const;
  [[nodiscard]] std::string class_of(const Facts& facts) const;
  [[nodiscard]] std::vector<File> search(const Facts& facts, bool simulated) const;

  [[nodiscard]] std::vector<std::string> notes_for(const Facts& facts, const Bounds& chosen) const;

  std::vector<fs::path> folder_paths_;
  std::vector<Folder> folders_;
  std::vector<std::string> folder_notes_;
  std::vector<File> named_;
  std::map<fs::path, File> loaded_;
  std::map<File, File> bases_;
  std::set<std::string> entries_;
  bool files_only_ = false;
  bool search_folders_ = true;
  bool calibrations_ = true;
};

}  // namespace umgate
