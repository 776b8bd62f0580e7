#include "results/run_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <iterator>
#include <random>
#include <set>

#include <umgate/error.hpp>

#include "model/catalog.hpp"
#include "results/json_file.hpp"
#include "results/kept_verdict.hpp"
#include "results/result_reader.hpp"
#include "results/result_writer.hpp"
#include "results/run_finder.hpp"
#include "support/dates.hpp"

namespace umgate {
namespace {

// It has a line for each scenario that timed out.
constexpr const char* timeouts_file = ".timeouts";

constexpr std::size_t largest_result = 64U << 20U;

std::string mark_from(std::size_t number) { return fmt::format("-{:08x}", number & 0xFFFFFFFFU); }

// Process ids repeat, and in containers they do so every time. The mark therefore also depends on
// the boot and on when the parent started, which is field 22 of its stat file.
std::string parent_mark() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::ifstream status(fmt::format("/proc/{}/stat", getppid()));
  std::string start;
  std::getline(status, start, ')');
  for (int field = 3; field <= 22; ++field) status >> start;
  return mark_from(std::hash<std::string>()(fmt::format("{} {} {}", boot, getppid(), start)));
}

Descriptor open_folder(const fs::path& folder) {
  return Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// Whether `unused_result_path` could have given the file its name.
bool is_named_after(const fs::path& file, const std::string& scenario, std::size_t size) {
  const std::string in_sweep = fmt::format("{}@{}", scenario, size);
  for (fs::path stem = file.stem(); stem != scenario && stem != in_sweep; stem = stem.stem()) {
    const std::string number = stem.extension();
    if (number.empty() || number.size() > 4 ||
        number.find_first_not_of(".0123456789") != std::string::npos)
      return false;
  }
  return true;
}

// Whether the file holds no key that `rewritten` lacks. Earlier releases wrote fewer of them, but
// format 1 had some more in its own part.
bool adds_nothing(const std::string& text, const std::string& rewritten) {
  const Json root = Json::parse(text, nullptr, false);
  if (!root.is_object()) return false;
  const bool format_1 = root.at("context").at("umgate").at("format") == 1;
  return std::ranges::none_of(Json::diff(Json::parse(rewritten), root), [&](const Json& step) {
    return step.at("op") == "add" &&
           !(format_1 && step.at("path").get<std::string>().starts_with("/context/umgate/"));
  });
}

bool is_as_recorded(const fs::path& file, const std::string& text, const Result& result) {
  if (const auto* attempt = std::get_if<Attempt>(&result)) {
    return is_named_after(file, attempt->scenario.name, attempt->size) &&
           adds_nothing(text, result_text(*attempt));
  }
  const auto* inspection = std::get_if<Inspection>(&result);
  return inspection != nullptr && is_named_after(file, inspection_name, 0) &&
         adds_nothing(text, result_text(*inspection));
}

}  // namespace

fs::path open_run(const fs::path& results, bool for_ctest) {
  // Neither Windows nor GitHub's artifacts allow colons in a name.
  std::string name = timestamp();
  std::erase_if(name, [](char c) { return c == ':' || c == '-'; });
  name += for_ctest ? parent_mark() : mark_from(std::random_device()());
  std::error_code failure;
  fs::create_directories(results / name, failure);
  if (failure) {
    throw Error(fmt::format("{}: cannot write results there: {}; give --results or UMGATE_RESULTS",
                            results.string(), failure.message()));
  }
  // The lock tells `why_run_stays` that the run goes on. It ends with this process.
  static std::vector<Descriptor> locks;
  flock(locks.emplace_back(open_folder(results / name)).get(), LOCK_SH);
  // Some file systems have no links, so a failure here does not stop the run.
  const fs::path draft = results / ("." + name);
  fs::create_directory_symlink(name, draft, failure);
  if (!failure) fs::rename(draft, results / "latest", failure);
  if (failure) fs::remove(draft, failure);
  return results / name;
}

std::optional<std::string> why_overshadowed(const fs::path& run) {
  for (const auto& other : list_folder(run.parent_path())) {
    if (date_in_name(other.filename()) <= timestamp()) continue;
    return fmt::format(
        "{} is dated in the future, so reports will take it for the newest run; check the clock, "
        "and remove it",
        other.string());
  }
  const fs::path latest = run.parent_path() / "latest";
  std::error_code failure;
  if (!fs::exists(fs::symlink_status(latest, failure))) return std::nullopt;
  // A run that began since may rightly have moved it on.
  const fs::path target = fs::read_symlink(latest, failure);
  if (date_in_name(target.filename()) >= date_in_name(run.filename())) return std::nullopt;
  return fmt::format(
      "could not move {}, so it still shows an earlier run; remove it. This run is {}",
      latest.string(), run.string());
}

std::optional<fs::path> ctest_run(const fs::path& results) {
  std::optional<fs::path> newest;
  if (!fs::is_directory(results)) return newest;
  const std::string mark = parent_mark();
  for (const auto& path : list_folder(results)) {
    if (has_run_name(path) && path.string().ends_with(mark)) newest = path;
  }
  return newest;
}

fs::path unused_result_path(const fs::path& run, const std::string& stem) {
  fs::path path = run / (stem + ".json");
  for (int attempt = 2; fs::exists(path); ++attempt) {
    path = run / fmt::format("{}.{}.json", stem, attempt);
  }
  return path;
}

void record(const Attempt& attempt) {
  if (!attempt.path.empty()) replace_file(attempt.path, result_text(attempt));
}

void record(const Inspection& inspection) {
  if (!inspection.path.empty()) replace_file(inspection.path, result_text(inspection));
}

std::optional<Inspection> stored_inspection(const fs::path& run) {
  const fs::path path = run / (std::string(inspection_name) + ".json");
  if (!fs::exists(path)) return std::nullopt;
  Result result = read_result(path);
  auto* inspection = std::get_if<Inspection>(&result);
  return inspection == nullptr ? std::nullopt : std::optional(std::move(*inspection));
}

Run stored_results(const fs::path& run) {
  Run stored{run};
  for (const auto& path : list_folder(run)) {
    if (has_extension(path, ".json") && !is_own_report(path)) stored.add(read_result(path));
  }
  return stored;
}

double patience_spent_in(const fs::path& run) {
  double seconds = 0;
  for (const Attempt& attempt : stored_results(run).attempts) {
    for (const Process& process : attempt.processes) seconds += process.waited;
  }
  return seconds;
}

void count_timeout(const fs::path& run, const std::string& scenario) {
  std::ofstream(run / timeouts_file, std::ios::app) << scenario << '\n';
}

std::size_t timeouts_in(const fs::path& run) {
  std::ifstream file(run / timeouts_file);
  return static_cast<std::size_t>(std::count(std::istreambuf_iterator<char>(file), {}, '\n'));
}

std::optional<std::string> why_run_stays(const fs::path& run) {
  constexpr const char* in_progress = "it is still running";
  const Descriptor lock = open_folder(run);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return in_progress;
  bool unfinished = list_folder(run).empty();
  std::set<std::string> runs;
  for (const auto& entry : fs::directory_iterator(run)) {
    const std::string name = entry.path().filename();
    std::string foreign = "umgate did not write its " + name;
    if (entry.is_symlink() || !entry.is_regular_file()) return foreign;
    // The hidden ones are drafts, which a process that was killed while writing leaves behind.
    if (entry == kept_verdict_path(run) || name == timeouts_file || name.starts_with(".umgate-"))
      continue;
    try {
      if (is_run_report(entry)) continue;
      if (!has_extension(entry, ".json")) return foreign;
      const std::string text = read_file(entry, largest_result);
      const Result result = parse_result(text, entry);
      if (!is_as_recorded(entry, text, result)) return foreign;
      runs.insert(as_own(result)->run);
      const auto* inspection = std::get_if<Inspection>(&result);
      unfinished |= as_own(result)->status == Status::unfinished ||
                    (inspection != nullptr && inspection->awaits_summary);
    } catch (const InputError&) {
      return foreign;
    }
  }
  if (runs.size() > 1) return "it holds a result of another run";
  // No lock spans the tests of one ctest, or reaches another host. A run that was killed looks the
  // same, but falls silent.
  const auto silence = fs::file_time_type::clock::now() - fs::last_write_time(run);
  if (unfinished && silence < std::chrono::hours(24)) return in_progress;
  return std::nullopt;
}

}  // namespace umgate
