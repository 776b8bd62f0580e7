#include "results/run_folder.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include <umgate/error.hpp>

#include "support/dates.hpp"

namespace umgate {
namespace {

std::string mark_from(std::size_t number) { return fmt::format("-{:08x}", number & 0xFFFFFFFFU); }

// Process ids repeat, in containers every time, so the parent's start and the boot count too.
std::string parent_mark() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::ifstream status(fmt::format("/proc/{}/stat", getppid()));
  std::string start;
  std::getline(status, start, ')');
  for (int field = 3; field <= 22; ++field) status >> start;
  return mark_from(std::hash<std::string>()(fmt::format("{} {} {}", boot, getppid(), start)));
}

std::optional<fs::path> newest_with(const fs::path& results, const std::string& mark) {
  std::optional<fs::path> newest;
  if (!fs::is_directory(results)) return newest;
  for (const auto& path : list_folder(results)) {
    const std::string name = path.filename();
    if (name.find("Z-") != std::string::npos && name.ends_with(mark)) newest = path;
  }
  return newest;
}

}  // namespace

fs::path open_run(const fs::path& results, bool for_ctest) {
  // No colons: neither Windows nor GitHub's artifacts allow them.
  std::string name = timestamp();
  std::erase_if(name, [](char c) { return c == ':' || c == '-'; });
  name += for_ctest ? parent_mark() : mark_from(std::random_device()());
  std::error_code failure;
  fs::create_directories(results / name, failure);
  if (failure) {
    throw Error(fmt::format("{}: cannot write results there: {}; give --results or UMGATE_RESULTS",
                            results.string(), failure.message()));
  }
  // The link is a convenience, which some file systems do not have.
  const fs::path draft = results / ("." + name);
  fs::create_directory_symlink(name, draft, failure);
  if (!failure) fs::rename(draft, results / "latest", failure);
  if (failure) fs::remove(draft, failure);
  return results / name;
}

std::optional<fs::path> ctest_run(const fs::path& results) {
  return newest_with(results, parent_mark());
}

std::optional<fs::path> newest_run(const fs::path& results) { return newest_with(results, ""); }

fs::path unused_result_path(const fs::path& run, const std::string& stem) {
  fs::path path = run / (stem + ".json");
  for (int attempt = 2; fs::exists(path); ++attempt) {
    path = run / fmt::format("{}.{}.json", stem, attempt);
  }
  return path;
}

}  // namespace umgate
