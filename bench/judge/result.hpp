#pragma once

// A result file in memory: umgate's own, or any Google Benchmark JSON.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <umgate/scenario.hpp>

#include "judge/facts.hpp"
#include "judge/files.hpp"

namespace umgate {

inline constexpr int result_format = 1;

struct Sample {
  /// `<scenario>:<arm>` in umgate's own files.
  std::string name;
  /// Not checked on reading: a file may hold broken entries that no ratio uses.
  double seconds = 0;
  /// What the arm moves, for its bandwidth; or 0.
  double bytes = 0;
  std::size_t process = 0;
  std::size_t round = 0;
  /// Set if the benchmark said that this entry failed.
  std::optional<std::string> error = {};
  /// Where the entry starts in its file.
  std::size_t line = 0;
};

/// One measuring process of an attempt.
struct Process {
  /// "exit 0", "signal 11 (Segmentation fault)", "timed out after 300 s".
  std::string end;
  /// Why its times cannot show a regression: a neighbour, a thermal slowdown.
  std::vector<std::string> disturbances = {};
  bool neighbour = false;
  /// The CPU's wait for main memory in seconds, as the median over rounds; or 0.
  double memory_latency = 0;
};

enum class Status {
  /// Written before measuring. If it is still there, umgate itself was killed.
  unfinished,
  complete,
  skipped,
  /// Skipped for want of a driver or a GPU, which `--strict` makes an error.
  no_gpu,
  /// `--strict` waited for the GPU in vain.
  busy,
  error,
};

/// What only umgate's own files have: one attempt at one scenario.
struct Attempt {
  /// Its name, group, revision, `sized` and ratios, as they were when it ran.
  Declaration scenario;
  /// The name of the run's folder.
  std::string run;
  std::size_t size = default_size;
  Status status = Status::unfinished;
  std::string reason;
  std::vector<std::string> notes;
  /// Arms that this machine cannot run, with the reason.
  std::map<std::string, std::string> omitted;
  std::vector<Process> processes;
  /// The scenarios that the suite had, if this attempt opened a run under CTest.
  std::vector<std::string> suite;
};

struct Result {
  fs::path path;
  /// UTC in umgate's own files, as written in others; may be empty.
  std::string date;
  bool simulated = false;
  Facts facts;
  /// Absent in imported files.
  std::optional<Attempt> attempt;
  /// In the order in which they were taken.
  std::vector<Sample> samples;
};

/// The scenario name under which a run's environment is recorded.
inline constexpr const char* info_scenario = "info";

/// Throws InputError, naming the file and the line.
Result parse_result(std::string text, const fs::path& path);
Result read_result(const fs::path& path);

/// Google Benchmark JSON. `result` has an attempt.
std::string result_text(const Result& result);

}  // namespace umgate
