#pragma once

// What result files hold, as plain data. There are three kinds of file: an attempt at a scenario,
// an inspection of the machine, and a file that another program wrote.

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <umgate/scenario.hpp>

#include "model/facts.hpp"
#include "model/listing.hpp"
#include "support/files.hpp"

namespace umgate {

/// A named time in a file.
struct Entry {
  /// `<scenario>:<arm>` in umgate's own files.
  std::string name;
  /// Not checked on reading, since a file may hold broken entries that no ratio uses.
  double seconds = 0;
  /// Set if the benchmark said that this entry failed.
  std::optional<std::string> error = {};
  /// Where the entry starts in its file.
  std::size_t line = 0;
  /// Whether it is a statistic over other entries, such as their mean.
  bool aggregate = false;
  /// Whether the benchmark chose not to run it. `error` then holds the reason.
  bool skipped = false;
};

/// The entry's time. Throws InputError, naming `file`, if it is zero, negative or not finite.
double checked_seconds(const Entry& entry, const fs::path& file);

/// An entry that umgate measured.
struct Sample : Entry {
  /// What the arm moves, for its bandwidth; or 0.
  double bytes = 0;
  /// Its place in `Attempt::processes`.
  std::size_t process = 0;
  std::size_t round = 0;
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
  /// The seconds of the run's patience that went to this process and to the pause before it. It is
  /// 0 unless the process was started to wait out a miss.
  double waited = 0;
};

enum class Status {
  /// Written before measuring. If it is still there, umgate itself was killed.
  unfinished,
  complete,
  /// The machine lacks something that the scenario needs.
  skipped,
  /// The user's own options, such as the managed limit, ruled the scenario out.
  left_out,
  /// Skipped for want of a driver or a GPU, which `--strict` makes an error.
  no_gpu,
  /// `--strict` waited for the GPU in vain.
  busy,
  error,
};

/// What every file that umgate writes into a run's folder holds.
struct OwnResult {
  fs::path path;
  /// In UTC.
  std::string date;
  bool simulated = false;
  Facts facts;
  /// The name of the run's folder.
  std::string run;
  Status status = Status::unfinished;
  /// Why the status is not `complete`.
  std::string reason;
};

/// How an arm is compared with itself on the other side.
struct PairTerms {
  /// The loss that an arm of the GPU or the link may have, as a fraction.
  double tolerance = 0.02;
  /// The same for an arm that the CPU paces.
  double host_tolerance = 0.05;
  /// Whether the other side is the baseline even if it has the newer driver library.
  bool keep_sides = false;
};

/// What the program that an attempt took turns with measured. Each of the attempt's processes
/// stands for a pair, and the samples of one round belong together. The sides go first in
/// alternate rounds.
struct OtherSide {
  PairTerms terms;
  Facts facts = {};
  /// Why it has no samples to compare, if it is known to have none.
  std::string absence = {};
  /// Why whole processes took turns. It is empty if samples did.
  std::string why_by_process = {};
  std::vector<Sample> samples = {};
};

/// One attempt at one scenario, in one or more processes.
struct Attempt : OwnResult {
  /// Its name, group, revision, `sized` and ratios, as they were when it ran.
  Declaration scenario;
  std::size_t size = default_size;
  /// The `--patience` that it was measured with. Format 1 had none.
  double patience = 0;
  std::vector<std::string> notes;
  /// Arms that this machine cannot run, with the reason.
  std::map<std::string, std::string> omitted;
  std::vector<Process> processes;
  /// In the order in which they were taken.
  std::vector<Sample> samples;
  /// Set by `--against`. A stored attempt then has its scenario's arms too.
  std::optional<OtherSide> against;
};

/// A look at the machine that times nothing. Under CTest it opens a run.
struct Inspection : OwnResult {
  /// The scenarios that the suite had.
  std::vector<std::string> suite;
  /// True from the start of a CTest run until its summary test. A run that is found so was stopped.
  bool awaits_summary = false;
};

/// The name of an inspection's file and of its CTest test, which no scenario may take.
inline constexpr const char* inspection_name = "info";

/// A file that another program wrote, or figures that someone typed.
struct Import {
  fs::path path;
  /// In UTC if the file states a zone, and otherwise as it was written. It may be empty.
  std::string date;
  Facts facts;
  std::vector<Entry> entries;
  Listing listing = {};
};

using Result = std::variant<Attempt, Inspection, Import>;

/// Results that are judged together.
struct Run {
  /// The folder, or the first file.
  fs::path path;
  std::vector<Inspection> inspections = {};
  std::vector<Attempt> attempts = {};
  std::vector<Import> imports = {};

  void add(Result result);
};

}  // namespace umgate
