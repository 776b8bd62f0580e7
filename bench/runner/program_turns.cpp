#include "runner/program_turns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <random>

#include <umgate/error.hpp>

#include "results/result_reader.hpp"
#include "results/run_folder.hpp"
#include "results/sides.hpp"
#include "runner/benchmark_program.hpp"
#include "runner/progress.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// So many turns can fail one of a thousand benchmarks. The patience is only for those after them.
constexpr std::size_t turns_without_patience = 20;

// A log gets a line this often, so that nobody takes the work for a hang.
constexpr std::chrono::seconds log_interval{15};

// One of the two programs, with the turns that it has taken.
struct Contender {
  fs::path folder;
  BenchmarkProgram program;
  std::deque<Import> turns = {};
  ImportedFiles files = {};

  // A hidden name keeps a file out of comparisons until both sides have finished the turn.
  [[nodiscard]] fs::path draft() const { return folder / ".turn.json"; }

  void keep(const std::string& name) {
    fs::rename(draft(), folder / name);
    Result result = read_result(folder / name);
    auto* file = std::get_if<Import>(&result);
    if (file == nullptr) {
      throw InputError((folder / name).string() +
                       " is umgate's own; compare two of those with 'umgate run --against'");
    }
    files.push_back(&turns.emplace_back(std::move(*file)));
  }
};

Contender contender_in(const fs::path& folder, const std::string& path, const Words& command,
                       double timeout) {
  fs::create_directory(folder);
  return {folder, {path, {command.begin() + 2, command.end()}, folder.string() + ".log", timeout}};
}

}  // namespace

std::array<fs::path, 2> run_programs_in_turns(const Words& command, const EntryPolicy& policy,
                                              const fs::path& results, const RunOptions& options) {
  using Clock = std::chrono::steady_clock;
  // Apart from the gate's runs, whose `latest` and summary they would otherwise take over.
  const fs::path run = open_run(results / "turns", false);
  Contender base = contender_in(run / "base", command.at(0), command, options.timeout);
  Contender head = contender_in(run / "head", command.at(1), command, options.timeout);
  std::mt19937 random(std::random_device{}());
  const auto mark = static_cast<unsigned>(random());
  std::array order = {&base, &head};
  Words undecided;
  auto told = Clock::now();
  auto patient_since = told;
  for (std::size_t turn = 1;; ++turn) {
    // Going first may help or harm, so chance decides who does.
    std::ranges::shuffle(order, random);
    // The path is absolute because a script may change its directory.
    for (const Contender* side : order)
      side->program.take_turn(turn, undecided, fs::absolute(side->draft()));
    for (Contender* side : order) side->keep(turn_file_name(mark, turn));

    Comparison so_far;
    compare_entries(base.files, head.files, policy, so_far);
    undecided.clear();
    for (const ComparedEntry& entry : so_far.entries) {
      if (entry.undecided && std::ranges::count(undecided, entry.selector) == 0)
        undecided.push_back(entry.selector);
    }
    const auto now = Clock::now();
    if (turn <= turns_without_patience) patient_since = now;
    const bool spent = turn >= turns_without_patience &&
                       now - patient_since >= std::chrono::duration<double>(options.patience);
    const auto state = fmt::format("after {}, {} of {} undecided", counted(turn, "turn"),
                                   std::ranges::count_if(so_far.entries, &ComparedEntry::undecided),
                                   counted(so_far.entries.size(), "benchmark"));
    if (undecided.empty() || spent) {
      warn(fmt::format("{}{}; the files are in {}", state,
                       undecided.empty() ? "" : ", and --patience is spent", run.string()));
      return {base.folder, head.folder};
    }
    if (now - told >= log_interval) {
      warn(state);
      told = now;
    }
    show_progress(state);
  }
}

}  // namespace umgate
