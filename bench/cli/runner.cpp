#include "cli/runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/console.hpp"
#include "cuda/platform.hpp"
#include "measure/child.hpp"
#include "results/result_reader.hpp"
#include "results/result_writer.hpp"
#include "results/run_folder.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

template <typename Own>
void record(const Own& result) {
  if (!result.path.empty()) replace_file(result.path, result_text(result));
}

// Adds a process's findings to the attempt that it belongs to.
void absorb(Attempt& attempt, Attempt own) {
  // The first process saw something that needed confirming. A skip must not wipe that out.
  if (!attempt.processes.empty() && own.status != Status::complete && own.status != Status::error) {
    own.status = own.status == Status::busy ? Status::busy : Status::error;
    own.reason = "could not measure again: " + own.reason;
  }
  attempt.status = own.status;
  attempt.reason = own.reason;
  attempt.omitted.merge(own.omitted);
  for (const auto& note : own.notes) add_once(attempt.notes, note);
  merge(attempt.facts, own.facts);
  for (Sample& sample : own.samples) {
    sample.process = attempt.processes.size();
    attempt.samples.push_back(std::move(sample));
  }
  attempt.processes.push_back(own.processes.at(0));
}

// Starts a measuring process and hands its reply, if it gave a whole one, to `take`. A process that
// ended badly makes `result` an error. Returns how the process ended.
template <typename Own, typename Take>
std::string ask_child(const std::vector<std::string>& words, double timeout, Own& result,
                      Take take) {
  const ChildEnd end = run_child(words, timeout);
  if (end.exit_code == exit_bad_input) {
    result.status = Status::error;
    result.reason = end.reply.empty() ? "the measuring process refused its input" : end.reply;
    record(result);
    throw InputError(result.reason);
  }
  // A reply is whole unless the process died in the middle of writing it.
  const bool replied = end.reply.ends_with("]\n}\n");
  if (replied) take(std::get<Own>(parse_result(end.reply, "the measuring process's reply")));
  if (!replied || (end.exit_code != 0 && result.status != Status::error)) {
    result.status = Status::error;
    result.reason = fmt::format("the measuring process ended badly{}: {}",
                                replied ? ", after it had measured" : "", end.description);
  }
  return end.description;
}

}  // namespace

std::vector<const Declaration*> select_scenarios(const std::vector<std::string>& names) {
  std::vector<const Declaration*> selected;
  std::vector<std::string> valid;
  for (const Declaration& scenario : catalog()) {
    auto answers = labels(scenario);
    answers.push_back(scenario.name);
    if (names.empty() || std::ranges::find_first_of(answers, names) != answers.end()) {
      selected.push_back(&scenario);
    }
    valid.insert(valid.end(), answers.begin(), answers.end());
  }
  for (const auto& name : names) {
    if (std::ranges::count(valid, name) == 0)
      throw InputError(unknown_word("scenario", name, valid));
  }
  return selected;
}

Runner::Runner(const CommonOptions& options, const Judge& judge,
               std::vector<std::string> child_words)
    : judge_(&judge),
      child_words_(std::move(child_words)),
      sizes_(options.sizes),
      machine_(options.machine),
      timeout_(options.timeout),
      oversubscribes_(options.settings.allow_oversubscription) {
  judge.check_ratios();
  const Words& shared = options.as_given;
  child_words_.insert(child_words_.end(), shared.begin(), shared.end());
}

void Runner::begin(OwnResult& result, const fs::path& folder, const std::string& stem) const {
  result.date = timestamp();
  result.simulated = platform::simulated();
  if (!machine_.empty()) result.facts[fact::machine] = machine_;
  result.run = folder.filename();
  if (!folder.empty()) result.path = unused_result_path(folder, stem);
}

void Runner::add_process(Attempt& attempt) const {
  std::vector<std::string> words = {"measure", attempt.scenario.name, "--bytes",
                                    std::to_string(attempt.size)};
  words.insert(words.end(), child_words_.begin(), child_words_.end());
  const std::size_t index = attempt.processes.size();
  if (index > 0) words.emplace_back("--confirming");
  const std::string end =
      ask_child(words, timeout_, attempt, [&](Attempt own) { absorb(attempt, std::move(own)); });
  attempt.processes.resize(index + 1);
  attempt.processes.back().end = end;
}

Run Runner::run(const std::vector<const Declaration*>& scenarios, const fs::path& folder,
                const std::string& progress) const {
  Run run{folder};
  for (const Declaration* scenario : scenarios) {
    if (oversubscribes_ && std::ranges::count(scenario->needs, Need::oversubscription) > 0) {
      warn("warning: " + scenario->name +
           " fills the GPU's memory. That can starve other work on it, or hang the card");
    }
    // All are recorded first, so that a run that is killed between two is unfinished too.
    for (const std::size_t size : sizes_) {
      Attempt& attempt = run.attempts.emplace_back();
      attempt.scenario = *scenario;
      attempt.size = scenario->sized ? size : default_size;
      const bool sweep = scenario->sized && sizes_.size() > 1;
      begin(attempt, folder, sweep ? fmt::format("{}@{}", scenario->name, size) : scenario->name);
      record(attempt);
      if (!scenario->sized) break;
    }
  }
  for (std::size_t done = 0; Attempt & attempt : run.attempts) {
    show_progress(
        fmt::format("{}[{}/{}] {}", progress, ++done, run.attempts.size(), attempt.scenario.name));
    // The file says "unfinished" until the last process has ended, so no kill can leave a pass.
    do {
      add_process(attempt);
    } while (judge_->next_step(attempt).kind == NextStep::confirm);
    record(attempt);
  }
  return run;
}

Run Runner::inspect(const fs::path& folder, std::vector<std::string> suite) const {
  Inspection inspection;
  inspection.suite = std::move(suite);
  begin(inspection, folder, inspection_name);
  record(inspection);
  std::vector<std::string> words = {"measure"};
  words.insert(words.end(), child_words_.begin(), child_words_.end());
  ask_child(words, timeout_, inspection, [&](const Inspection& seen) {
    inspection.status = seen.status;
    inspection.reason = seen.reason;
    merge(inspection.facts, seen.facts);
  });
  record(inspection);
  return {folder, {std::move(inspection)}};
}

}  // namespace umgate
