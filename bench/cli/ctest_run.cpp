#include "cli/ctest_run.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "results/run_folder.hpp"
#include "support/dates.hpp"

namespace umgate {
namespace {

// CTest tells its tests nothing of its options, so they are read from its command line.
bool ctest_reruns_failed_tests() {
  std::ifstream words(fmt::format("/proc/{}/cmdline", getppid()));
  for (std::string word; std::getline(words, word, '\0');) {
    if (word == "--rerun-failed") return true;
  }
  return false;
}

// The summary can fail over scenarios whose own tests did not, such as a calibrated one that is now
// skipped. Those tests are not run again, so their results are carried over. If the machine has
// changed meanwhile, they say nothing of it any more.
void carry_over(const Run& before, const Run& rerun) {
  if (before.inspections.empty() || rerun.inspections.empty() ||
      !changes(before.inspections.back().facts, rerun.inspections.back().facts).empty()) {
    return;
  }
  for (Attempt attempt : before.attempts) {
    const auto same = [&](const Attempt& own) {
      return own.scenario.name == attempt.scenario.name;
    };
    if (std::ranges::any_of(rerun.attempts, same)) continue;
    attempt.path = unused_result_path(rerun.path, attempt.path.stem());
    attempt.run = rerun.path.filename();
    attempt.date = timestamp();
    attempt.notes.push_back("not run again by --rerun-failed; this is its result in " +
                            before.path.filename().string());
    record(attempt);
  }
}

// A ctest that was stopped never came to some of its tests, so they are not among the failed ones.
void mark_if_stopped(const Run& before, Run& rerun) {
  constexpr const char* stopped =
      "--rerun-failed repeats a ctest that was stopped, so some tests have never run; run ctest "
      "without it";
  const auto ran = [&](const std::string& name) {
    const auto named = [&](const Attempt& one) { return one.scenario.name == name; };
    return std::ranges::any_of(before.attempts, named) ||
           std::ranges::any_of(rerun.attempts, named);
  };
  for (const Inspection& then : before.inspections) {
    if ((!then.awaits_summary && then.reason != stopped) || std::ranges::all_of(then.suite, ran))
      continue;
    for (Inspection& now : rerun.inspections) {
      now.status = Status::error;
      now.reason = stopped;
    }
  }
}

}  // namespace

void die_with_ctest() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

fs::path ctest_run_to_begin(const fs::path& results) {
  if (const auto own = ctest_run(results)) {
    const Run begun = stored_results(*own);
    if (begun.attempts.empty() &&
        std::ranges::any_of(begun.inspections, &Inspection::awaits_summary)) {
      return *own;
    }
  }
  return open_run(results, true);
}

fs::path ctest_run_to_join(const fs::path& results, const Runner& runner) {
  if (const auto own = ctest_run(results)) return *own;
  fs::path folder = open_run(results, true);
  runner.begin_ctest_run(folder, {});
  return folder;
}

// An empty folder counts too: it is what a ctest leaves that could not write its inspection.
std::optional<fs::path> newest_ctest_run(const fs::path& results, const fs::path& except) {
  const auto runs = list_runs(results);
  const auto found = std::find_if(runs.rbegin(), runs.rend(), [&](const fs::path& run) {
    return run != except && (list_folder(run).empty() || stored_inspection(run));
  });
  return found == runs.rend() ? std::nullopt : std::optional(*found);
}

void finish_ctest_run(const fs::path& folder) {
  Run run = stored_results(folder);
  if (ctest_reruns_failed_tests()) {
    if (const auto earlier = newest_ctest_run(folder.parent_path(), folder)) {
      const Run before = stored_results(*earlier);
      carry_over(before, run);
      mark_if_stopped(before, run);
    }
  }
  for (Inspection& inspection : run.inspections) {
    inspection.awaits_summary = false;
    record(inspection);
  }
}

}  // namespace umgate
