#pragma once

// The file in which a run keeps the verdict that it got, and what it got it by. Its name does not
// end in .json, so no reader of results, of this version or an older one, takes it for a result.

#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace umgate {

struct KeptVerdict {
  struct File {
    std::string path;
    std::string text;

    bool operator==(const File&) const = default;
  };

  /// The verdict's name.
  std::string verdict;
  bool strict = false;
  std::vector<std::string> require = {};
  /// The threshold files that applied, the nearest first.
  std::vector<File> thresholds = {};
  std::optional<double> must_catch = {};

  bool operator==(const KeptVerdict&) const = default;
};

/// Also of a packed run.
fs::path kept_verdict_path(const fs::path& run_folder);

/// Also records the names of the results that the folder holds.
void write_kept_verdict(const fs::path& run_folder, const KeptVerdict& kept);

/// Nothing if the run has kept none. Throws InputError if the file cannot be read.
std::optional<KeptVerdict> read_kept_verdict(const fs::path& run_folder);

/// Writes a report into a run's folder, and records beside the verdict what it holds.
void write_run_report(const fs::path& file, const std::string& text);

/// Whether the file is such a report, and nobody has changed it.
bool is_run_report(const fs::path& file);

/// The file's text without that record, which many runs then have in common.
std::string kept_verdict_without_reports(const fs::path& run_folder);

/// The names of the results that the run held when it kept its verdict, and holds no more.
std::vector<std::string> lost_results(const fs::path& run_folder);

}  // namespace umgate
