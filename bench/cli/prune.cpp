#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "judge/history.hpp"
#include "judge/machines.hpp"
#include "report/text/terminal.hpp"
#include "results/pack.hpp"
#include "results/run_finder.hpp"
#include "results/run_folder.hpp"
#include "results/sides.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

struct PruneOptions : CommonOptions {
  std::optional<std::size_t> keep;
  bool pack = false;
  bool dry_run = false;

  void bind(OptionList& list) {
    list.count("keep", keep, {1, 1e9}, "how many of the newest runs stay in each folder");
    list.flag("pack", pack, "turn each run that stays into one small file");
    list.flag("dry-run", dry_run, "say what would be done, and do nothing");
  }
};

using RunPaths = std::vector<fs::path>;

// For each file that a symbolic link leads to, and for its folder, that link.
using Links = std::map<fs::path, fs::path>;

// Whoever renames a run wants to keep it, so it neither goes nor counts.
void gather_runs(const fs::path& folder, std::map<fs::path, RunPaths>& by_home, Links& links) {
  for (const auto& path : list_folder(folder)) {
    if (holds_turns(path)) continue;
    if (fs::is_symlink(path)) {
      std::error_code broken;
      const fs::path target = fs::canonical(path, broken);
      links.insert({{target, path}, {target.parent_path(), path}});
      continue;
    }
    const fs::path stem = fs::path(path).replace_extension();
    if (fs::is_directory(path) ? has_run_name(path)
                               : is_pack(path) && has_run_name(stem) && !fs::exists(stem)) {
      by_home[home_of(path)].push_back(path);
    } else if (fs::is_directory(path) && !date_in_name(path.filename())) {
      gather_runs(path, by_home, links);
    }
  }
}

// The runs that are needed to show a change, and those that cannot be read, with the reason.
std::map<fs::path, std::string> needed_runs(const RunPaths& paths, const Judge& judge,
                                            bool monthly) {
  std::map<fs::path, std::string> needed;
  std::vector<JudgedRun> runs;
  for (const auto& path : paths) {
    try {
      for_each_run(
          {path}, [](const std::string&) { return false; },
          [&](Run&& run) { runs.push_back(judge.judge(run)); });
    } catch (const InputError& failure) {
      needed[path] = failure.what();
    }
  }
  for (const Machine& machine : histories_of(runs)) {
    const RunList own = machine.runs_in(runs);
    for (const JudgedRun* run : monthly ? month_ends(own) : RunList()) {
      needed[run->path] = "it is the last of its month";
    }
    for (const JudgedRun* run : witnesses_of(own, read_history(own, {}))) {
      needed[run->path] = "it shows a change";
    }
    // Where GPUs share a folder, a red one that fell silent must not drop out of the report.
    needed[own.back()->path] = "it is the newest of its GPU";
  }
  return needed;
}

// A folder is hidden first, so that a prune which is stopped leaves no part of a run to be judged.
void remove_run(const fs::path& run) {
  const fs::path hidden = run.parent_path() / (".umgate-" + run.filename().string());
  fs::remove_all(hidden);
  fs::rename(run, hidden);
  fs::remove_all(hidden);
}

void remove_unused_shared_files(const fs::path& folder) {
  // Another prune may have written a pack's shared files, and not yet the pack.
  const Descriptor lock = lock_folder_of(folder / shared_extension);
  const auto entries = list_folder(folder);
  std::set<fs::path> used;
  try {
    for (const auto& path : entries) {
      if (!is_pack(path)) continue;
      const auto [declarations, verdict] = shared_files_of(path);
      used.insert({declarations, verdict});
    }
    for (const auto& path : entries) {
      if (path.extension() == shared_extension && !used.contains(path) &&
          path.stem() == hash_of(read_file(path, 64U << 20U))) {
        fs::remove(path);
      }
    }
  } catch (const InputError& failure) {
    warn(fmt::format("warning: {}, so the shared files beside it stay", failure.what()));
  }
}

std::optional<std::string> why_untouchable(const fs::path& run, const Links& links) {
  if (const auto link = links.find(fs::canonical(run)); link != links.end()) {
    return link->second.string() + " links to it";
  }
  return is_pack(run) ? std::nullopt : why_run_stays(run);
}

// Returns why it could not, if so.
std::optional<std::string> pack_run(const fs::path& run) {
  try {
    write_pack(run);
  } catch (const InputError& failure) {
    return failure.what();
  }
  remove_run(run);
  return std::nullopt;
}

void prune_home(const fs::path& home, RunPaths runs, const Links& links,
                const PruneOptions& options, const Judge& judge) {
  std::ranges::sort(runs, {}, [](const fs::path& run) { return run.filename(); });
  const std::size_t old = runs.size() - std::min(runs.size(), options.keep.value_or(runs.size()));
  const auto needed =
      old == 0 ? std::map<fs::path, std::string>() : needed_runs(runs, judge, options.pack);
  const char* verb = options.dry_run ? "would remove" : "removed";
  const auto say = [](const std::string& line) { print(inert(line) + '\n'); };
  std::size_t removed = 0;
  std::size_t packed = 0;
  std::set<fs::path> thinned;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const fs::path& run = runs[index];
    const bool packs = options.pack && !is_pack(run);
    if (index >= old && !packs) continue;
    const Descriptor lock = lock_folder_of(run);
    if (!fs::exists(run)) continue;
    auto reason = why_untouchable(run, links);
    if (!reason && index < old && !needed.contains(run)) {
      if (!options.dry_run) {
        remove_run(run);
        thinned.insert(run.parent_path());
      }
      ++removed;
      say(fmt::format("{} {}", verb, run.string()));
      continue;
    }
    if (!reason && packs && !options.dry_run) reason = pack_run(run);
    packed += !reason && packs ? 1 : 0;
    if (!reason && index < old) reason = needed.at(run);
    if (reason) say(fmt::format("kept {}: {}", run.string(), *reason));
  }
  std::ranges::for_each(thinned, remove_unused_shared_files);
  say(fmt::format("{}: {} {} of {}{}", home.empty() ? "." : home.string(), verb, removed,
                  counted(runs.size(), "run"),
                  options.pack
                      ? fmt::format(", {} {}", options.dry_run ? "would pack" : "packed", packed)
                      : ""));
}

// Thresholds only help to find a recent change, so a disk does not fill up for want of them.
Judge pruning_judge(CommonOptions options) {
  try {
    return judge_from(options);
  } catch (const InputError& failure) {
    warn(fmt::format("warning: {}; going on with the shipped limits", failure.what()));
  }
  options.thresholds.clear();
  return judge_from(options);
}

int execute_prune(const PruneOptions& options) {
  if (!options.keep && !options.pack) {
    throw InputError("give --keep N, the number of runs that stay, or --pack");
  }
  RunPaths folders(options.operands.begin(), options.operands.end());
  if (folders.empty()) folders.push_back(options.results);
  for (const auto& folder : folders) {
    if (!fs::is_directory(folder)) throw InputError(folder.string() + ": is not a folder");
  }
  const Judge judge = pruning_judge(options);
  for (const auto& folder : folders) {
    std::map<fs::path, RunPaths> by_home;
    Links links;
    gather_runs(folder, by_home, links);
    if (by_home.empty()) warn("warning: " + folder.string() + " holds no run");
    for (auto& [home, runs] : by_home) prune_home(home, std::move(runs), links, options, judge);
  }
  return 0;
}

}  // namespace

Command prune_command() {
  return make_command(
      {"prune", "Remove old runs that show no change, or pack runs into small files", "[FOLDER...]",
       "umgate prune fleet --keep 365 --pack"},
      execute_prune);
}

}  // namespace umgate
