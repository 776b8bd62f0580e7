#include "results/run_finder.hpp"

#include <algorithm>
#include <atomic>
#include <fstream>
#include <future>
#include <set>
#include <thread>
#include <utility>

#include <umgate/error.hpp>

#include "results/kept_verdict.hpp"
#include "results/pack.hpp"
#include "results/result_reader.hpp"
#include "results/run_dates.hpp"
#include "results/sides.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr int folder_depth_limit = 16;

// Each reader may hold a parsed file of the largest size, so their number bounds the memory.
constexpr unsigned most_readers = 4;

// Parsing is most of a long report's time. Of several bad files, the first in order is reported.
std::vector<Result> read_results(const std::vector<fs::path>& files) {
  std::vector<std::packaged_task<Result()>> tasks;
  tasks.reserve(files.size());
  for (const auto& path : files) tasks.emplace_back([&path] { return read_result(path); });
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < tasks.size(); index = next++) tasks[index]();
  };
  static const std::size_t readers = std::min(std::thread::hardware_concurrency(), most_readers);
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(readers, files.size())) helpers.push_back(std::async(work));
  work();
  for (auto& helper : helpers) helper.get();
  std::vector<Result> results;
  results.reserve(tasks.size());
  for (auto& task : tasks) results.push_back(task.get_future().get());
  return results;
}

// A copy that lacks the one result which failed must not pass.
void mark_lost_results(Run& run, const fs::path& folder) {
  const auto lost = lost_results(folder);
  if (lost.empty()) return;
  Inspection inspection;
  inspection.path = folder;
  inspection.status = Status::unfinished;
  inspection.reason = "the run has lost " + join(lost) +
                      "; copy its folder again, or name the files to judge only those";
  run.inspections.push_back(std::move(inspection));
}

class Finder {
 public:
  Finder(const std::function<bool(const std::string&)>& matters,
         const std::function<void(Run&&)>& take)
      : matters_(matters), take_(take) {}

  // Returns the number of files and of empty runs.
  std::size_t search(const fs::path& folder, int depth) {
    if (depth > folder_depth_limit) {
      throw InputError(folder.string() + ": folders are nested more than " +
                       std::to_string(folder_depth_limit) + " deep");
    }
    std::vector<fs::path> files;
    std::vector<fs::path> empty_runs;
    std::size_t below = 0;
    const auto entries = list_folder(folder);
    for (const auto& path : entries) {
      if (fs::is_directory(path)) {
        // Links such as `latest` would count a run twice.
        if (fs::is_symlink(path) || holds_turns(path)) continue;
        const std::size_t found = search(path, depth + 1);
        if (found == 0 && date_in_name(path.filename())) empty_runs.push_back(path);
        below += found;
        if (below > 0) below += take_empty_runs(std::exchange(empty_runs, {}), &last_seen_);
      } else if (is_pack(path)) {
        // A run that has been copied in again since it was packed must not count twice.
        if (!fs::is_directory(fs::path(path).replace_extension())) {
          take_pack(path, &path == &entries.back() ? fs::path() : *(&path + 1));
        }
        below += 1 + take_empty_runs(std::exchange(empty_runs, {}), &last_seen_);
      } else if (has_extension(path, ".json")) {
        // A pipe may be named on the command line. One that lies in a folder could block for ever.
        if (fs::is_other(path)) throw InputError(path.string() + ": is not a regular file");
        if (!is_own_report(path)) files.push_back(path);
      }
    }
    sort_into_runs(files, folder);
    return below + files.size() + take_empty_runs(empty_runs, nullptr);
  }

  // The `next` file, if it is a pack, is read while this run is judged.
  void take_pack(const fs::path& path, const fs::path& next = {}) {
    if (ahead_.valid()) ahead_.wait();
    Run run = std::exchange(ahead_path_, next) == path ? ahead_.get() : packs_.read(path);
    if (is_pack(next)) ahead_ = std::async([this, next] { return packs_.read(next); });
    if (!run.attempts.empty() && run.attempts.back().facts.contains(fact::gpu_uuid)) {
      last_seen_ = static_cast<const OwnResult&>(run.attempts.back());
    }
    take_(std::move(run));
  }

  // A run that stored nothing is unfinished. It is taken to be of the machine of the run `beside`
  // it, if there is one, so that it takes its place in that machine's history.
  std::size_t take_empty_runs(const std::vector<fs::path>& folders, const OwnResult* beside) {
    for (const auto& folder : folders) {
      Inspection inspection;
      if (beside != nullptr) static_cast<OwnResult&>(inspection) = *beside;
      inspection.path = folder;
      inspection.run = fs::canonical(folder).filename();
      inspection.date = date_in_name(inspection.run).value();
      inspection.status = Status::unfinished;
      inspection.reason = "the run is unfinished: " + folder.string() +
                          " holds no result; it was stopped, or the disk was full";
      take_({folder, {inspection}});
    }
    return folders.size();
  }

  void sort_into_runs(const std::vector<fs::path>& files, const fs::path& folder) {
    std::vector<Group> groups;
    for (Result& result : read_results(files)) {
      const auto names = names_in(result);
      auto group = std::ranges::find_if(groups, [&](auto& g) { return same_run(g, result); });
      if (group == groups.end()) {
        group = std::ranges::find_if(groups, [&](auto& g) { return fits(g, result, names); });
      }
      if (group == groups.end()) {
        const fs::path path = std::visit([](const auto& file) { return file.path; }, result);
        group = groups.insert(groups.end(), Group{{path}, {}, {}, {}});
      }
      group->names.insert(names.begin(), names.end());
      if (const OwnResult* own = as_own(result)) {
        group->run_names.insert(own->run);
        group->uuids.insert(value_of(own->facts, fact::gpu_uuid));
        if (own->facts.contains(fact::gpu_uuid)) last_seen_ = *own;
      }
      group->run.add(std::move(result));
    }
    if (groups.size() == 1 && !folder.empty()) groups.front().run.path = folder;
    for (auto& group : groups) {
      if (!folder.empty()) mark_lost_results(group.run, folder);
      take_(std::move(group.run));
    }
  }

 private:
  struct Group {
    Run run;
    std::set<std::string> names;
    std::set<std::string> run_names;
    std::set<std::string> uuids;
  };

  [[nodiscard]] std::set<std::string> names_in(const Result& result) const {
    std::set<std::string> names;
    const auto add_those_that_matter = [&](const auto& entries) {
      for (const Entry& entry : entries) {
        if (!names.contains(entry.name) && matters_(entry.name)) names.insert(entry.name);
      }
    };
    if (const auto* attempt = std::get_if<Attempt>(&result)) {
      names.insert(attempt->scenario.name);
      add_those_that_matter(attempt->samples);
    } else if (const auto* file = std::get_if<Import>(&result)) {
      add_those_that_matter(file->entries);
    } else {
      names.insert(inspection_name);
    }
    return names;
  }

  static bool same_run(const Group& group, const Result& result) {
    const OwnResult* own = as_own(result);
    return own != nullptr && group.run_names.contains(own->run);
  }

  static bool fits(const Group& group, const Result& result, const std::set<std::string>& names) {
    const OwnResult* own = as_own(result);
    const auto other_gpu = [&](const std::string& uuid) {
      return own != nullptr && uuid != value_of(own->facts, fact::gpu_uuid);
    };
    return std::ranges::none_of(group.uuids, other_gpu) &&
           std::ranges::none_of(names, [&](auto& name) { return group.names.contains(name); });
  }

  const std::function<bool(const std::string&)>& matters_;
  const std::function<void(Run&&)>& take_;
  OwnResult last_seen_;
  PackReader packs_;
  fs::path ahead_path_;
  std::future<Run> ahead_;
};

}  // namespace

bool is_own_report(const fs::path& file) {
  std::string start(256, ' ');
  std::ifstream(file).read(start.data(), std::ssize(start));
  return (start.starts_with(R"({"verdict":")") && start.find(R"(","simulated":)") < 30) ||
         (start.starts_with(R"([{"name":")") && start.find(R"(","unit":"ratio",)") < start.size());
}

void for_each_run(const std::vector<fs::path>& paths,
                  const std::function<bool(const std::string&)>& matters,
                  const std::function<void(Run&&)>& take) {
  Finder finder(matters, take);
  std::vector<fs::path> files;
  const bool has_packs = std::ranges::any_of(paths, is_pack);
  for (const auto& path : paths) {
    // A shell's wildcard names these along with the packs that use them.
    if (has_packs && path.extension() == shared_extension) continue;
    if (is_pack(path)) {
      finder.take_pack(path);
    } else if (!fs::is_directory(path)) {
      files.push_back(path);
    } else if (finder.search(path, 0) == 0) {
      if (!date_in_name(fs::canonical(path).filename())) {
        throw InputError(path.string() + ": holds no result files, so there is nothing to judge");
      }
      finder.take_empty_runs({path}, nullptr);
    }
  }
  finder.sort_into_runs(files, {});
}

}  // namespace umgate
