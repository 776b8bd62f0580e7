#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "report/text/terminal.hpp"
#include "results/result_reader.hpp"
#include "results/run_dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

struct PruneOptions : CommonOptions {
  std::optional<std::size_t> keep;
  bool dry_run = false;

  void bind(OptionList& list) {
    list.count("keep", keep, {1, 1e9}, "how many of the newest runs stay in each folder");
    list.flag("dry-run", dry_run, "say what would be removed, and remove nothing");
  }
};

bool written_by_umgate(const fs::directory_entry& entry) {
  constexpr std::array<std::string_view, 5> beside_results = {
      "summary.txt", "summary.md", "report.html", "umgate.verdict", ".timeouts"};
  if (entry.is_symlink() || !entry.is_regular_file()) return false;
  const std::string name = entry.path().filename();
  // The hidden ones are drafts, which a process that was killed while writing leaves behind.
  if (std::ranges::count(beside_results, name) > 0 || name.starts_with(".umgate-")) return true;
  try {
    return has_extension(name, ".json") && as_own(read_result(entry.path())) != nullptr;
  } catch (const InputError&) {
    return false;
  }
}

// Something in a run's folder that a person or another program put there.
std::optional<fs::path> foreign_file_in(const fs::path& run) {
  for (const auto& entry : fs::directory_iterator(run)) {
    if (!written_by_umgate(entry)) return entry.path().filename();
  }
  return std::nullopt;
}

void prune_folder(const fs::path& results, std::size_t keep, bool dry_run) {
  auto runs = list_runs(results);
  if (runs.empty())
    warn("warning: " + results.string() + " holds no run, and subfolders are not searched");
  // Whoever renames a run wants to keep it, so it neither goes nor counts.
  std::erase_if(runs, std::not_fn(has_run_name));
  const char* verb = dry_run ? "would remove" : "removed";
  std::size_t removed = 0;
  for (std::size_t index = 0; index + keep < runs.size(); ++index) {
    const fs::path& run = runs[index];
    std::error_code absent;
    std::string line = fmt::format("{} {}", verb, run.string());
    if (fs::equivalent(run, results / "latest", absent)) {
      line = fmt::format("kept {}: latest links to it", run.string());
    } else if (const auto foreign = foreign_file_in(run)) {
      line = fmt::format("kept {}: umgate did not write its {}", run.string(), foreign->string());
    } else {
      if (!dry_run) fs::remove_all(run);
      ++removed;
    }
    print(inert(line) + '\n');
  }
  print(inert(fmt::format("{}: {} {} of {}", results.string(), verb, removed,
                          counted(runs.size(), "run"))) +
        '\n');
}

int execute_prune(const PruneOptions& options) {
  if (!options.keep) throw InputError("give --keep N, the number of runs that stay");
  std::vector<fs::path> folders(options.operands.begin(), options.operands.end());
  if (folders.empty()) folders.push_back(options.results);
  for (const auto& folder : folders) {
    if (!fs::is_directory(folder)) throw InputError(folder.string() + ": is not a folder");
  }
  for (const auto& folder : folders) prune_folder(folder, *options.keep, options.dry_run);
  return 0;
}

}  // namespace

Command prune_command() {
  return make_command({"prune", "Remove all but the newest runs of a results folder", "[FOLDER...]",
                       "umgate prune build/umgate-results --keep 30"},
                      execute_prune);
}

}  // namespace umgate
