#include "runner/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>

#include <umgate/error.hpp>

#include "cuda/platform.hpp"
#include "results/run_folder.hpp"
#include "runner/measuring_process.hpp"
#include "runner/pair.hpp"
#include "runner/patience.hpp"
#include "runner/progress.hpp"
#include "support/dates.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

// One time-out may be a scenario's own fault. After two, the rest would each hang as long.
constexpr std::size_t most_timeouts = 2;

// A process holds the GPU's lock, so after this many seconds it lets another umgate have a turn.
constexpr double longest_share = 10;

// Keeps the result's file from staying unfinished when the child refuses an option, such as
// --device.
template <typename Own, typename Ask>
auto recording_refusal(Own& result, Ask ask) {
  try {
    return ask();
  } catch (const InputError& refusal) {
    result.status = Status::error;
    result.reason = refusal.what();
    record(result);
    throw;
  }
}

}  // namespace

std::vector<const Declaration*> select_scenarios(const Words& names) {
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

// Takes the attempts of one run through three stages: a first process, fresh processes that confirm
// what it saw, and waiting. An attempt's file says "unfinished" until the attempt is settled, so
// that no kill can leave a pass.
class Runner::RunInProgress {
 public:
  RunInProgress(const Runner& runner, Run& run, std::string progress)
      : runner_(&runner), options_(runner.options_), run_(&run), progress_(std::move(progress)) {
    if (const auto inspection = stored_inspection(run.path)) learn_from(*inspection);
  }

  void settle_all() {
    measure_each_once();
    std::erase_if(unsettled_, [&](Attempt* attempt) { return confirm(*attempt); });
    if (!unsettled_.empty()) wait_out_misses();
  }

 private:
  void measure_each_once() {
    std::vector<Attempt*> left_out;
    for (Attempt& attempt : run_->attempts) {
      if (foreseen_skip(attempt.scenario, options_->settings, {})) {
        left_out.push_back(&attempt);
      } else {
        queued_.push_back(&attempt);
      }
    }
    while (!queued_.empty()) {
      if (settle_without_process(*queued_.front())) {
        queued_.pop_front();
      } else {
        measure_in_one_process();
      }
    }
    // These come last, to get the machine's facts for nothing. Only a strict or requiring gate has
    // a verdict that depends on the facts, and so is worth starting CUDA for.
    const Policy& policy = runner_->judge_->policy();
    const bool needs_facts = policy.strict || !policy.require.empty();
    if (!left_out.empty() && machine_.facts.empty() && needs_facts && !is_hung()) {
      machine_ = recording_refusal(*left_out.front(), [&] { return runner_->inspect(); });
    }
    for (Attempt* attempt : left_out) settle_without_process(*attempt);
  }

  bool settle_without_process(Attempt& attempt) {
    if (const auto skip = foreseen_skip(attempt.scenario, options_->settings, machine_)) {
      attempt.status = skip->status;
      attempt.reason = skip->reason;
      merge(attempt.facts, skip->facts);
    } else if (is_hung()) {
      attempt.status = Status::error;
      attempt.reason = fmt::format(
          "not run: {} measuring processes had timed out, so the GPU or its driver is probably "
          "hung",
          most_timeouts);
      merge(attempt.facts, machine_.facts);
    } else {
      return false;
    }
    record(attempt);
    return true;
  }

  // Measures the next attempt, and then all that may share its process.
  void measure_in_one_process() {
    const auto process = start_process({});
    const double start = platform::now();
    std::vector<Attempt*> measured;
    const auto may_follow = [&](Attempt* attempt) {
      return may_share_process(attempt->scenario) && std::ranges::count(measured, attempt) == 0;
    };
    for (Attempt* next = queued_.front();;) {
      Attempt& attempt = *measured.emplace_back(next);
      std::erase(queued_, next);
      show(attempt);
      const bool fit = recording_refusal(attempt, [&] { return process->measure(attempt); });
      learn_from(attempt);
      if (!fit || !may_share_process(attempt.scenario)) break;
      std::erase_if(queued_, [&](Attempt* queued) { return settle_without_process(*queued); });
      const auto follower = std::ranges::find_if(queued_, may_follow);
      if (follower == queued_.end() || platform::now() - start >= longest_share) break;
      next = *follower;
      attempt.processes.back().end = "went on to another scenario";
      conclude_process(attempt);
    }
    Attempt& last = *measured.back();
    const bool had_measured = last.status == Status::complete;
    finish(*process, last);
    if (had_measured && last.status == Status::error && measured.size() > 1) {
      find_cause_of_bad_exit(measured);
    } else {
      conclude_process(last);
    }
  }

  // Any of the scenarios that shared the process may have spoilt its exit, so each gets one of its
  // own. If all of those end well, the crash still happened, and the last scenario carries it.
  void find_cause_of_bad_exit(const std::vector<Attempt*>& measured) {
    Attempt& last = *measured.back();
    const std::string reason = last.reason;
    bool found = false;
    for (Attempt* attempt : measured) {
      std::erase(unsettled_, attempt);
      std::erase(queued_, attempt);
      attempt->processes.clear();
      attempt->samples.clear();
      if (attempt->against) attempt->against->samples.clear();
      if (!settle_without_process(*attempt)) add_process(*attempt, {});
      found = found || attempt->status == Status::error;
    }
    if (!found) {
      last.status = Status::error;
      last.reason = fmt::format(
          "{}. It had measured the scenarios from {} on, and none of them does that alone", reason,
          measured.front()->scenario.name);
    }
    for (Attempt* attempt : measured) conclude_process(*attempt);
  }

  // Starting a pair costs more than sampling its undecided arms, so scenarios share later ones too.
  void conclude_process(Attempt& attempt) {
    const NextStep step = next_step(attempt);
    if (step.kind == NextStep::done) {
      record(attempt);
    } else if (step.kind == NextStep::confirm && attempt.against) {
      queued_.push_back(&attempt);
    } else {
      unsettled_.push_back(&attempt);
    }
  }

  // Returns whether that settled the attempt. If not, only waiting can.
  bool confirm(Attempt& attempt) {
    NextStep step = next_step(attempt);
    for (; step.kind == NextStep::confirm; step = next_step(attempt)) {
      add_process(attempt, {"--confirming"});
    }
    if (step.kind == NextStep::done) record(attempt);
    return step.kind == NextStep::done;
  }

  // All misses are measured again after each pause. One at a time, a real regression would use up
  // the patience, and the others would be judged by a spell that had long passed.
  void wait_out_misses() {
    Patience patience(options_->patience, patience_spent_in(run_->path));
    while (!unsettled_.empty() && !patience.is_spent() && !is_hung()) {
      const Attempt& first = *unsettled_.front();
      patience.pause(first.scenario.name + ": " + next_step(first).reason);
      std::erase_if(unsettled_,
                    [&](Attempt* attempt) { return measure_again(*attempt, patience); });
    }
    for (const Attempt* attempt : unsettled_) record(*attempt);
  }

  // Returns whether that settled the attempt.
  bool measure_again(Attempt& attempt, Patience& patience) {
    if (patience.is_spent() || is_hung()) return false;
    const std::size_t index = attempt.processes.size();
    add_process(attempt, {"--confirming"});
    attempt.processes[index].waited = patience.charge();
    // The judge counts confirmations from the last process that waited, so their time goes to it.
    const bool settled = confirm(attempt);
    attempt.processes[index].waited += patience.charge();
    if (settled) record(attempt);
    return settled;
  }

  void add_process(Attempt& attempt, Words words) {
    show(attempt);
    const auto process = start_process(std::move(words));
    recording_refusal(attempt, [&] { return process->measure(attempt); });
    finish(*process, attempt);
  }

  // A pair does without `words`, which its other side would not get.
  std::unique_ptr<Measurer> start_process(Words words) {
    if (options_->against.empty()) {
      words.insert(words.end(), runner_->child_words_.begin(), runner_->child_words_.end());
      return std::make_unique<MeasuringProcess>(own_command(std::move(words)), options_->timeout);
    }
    if (!other_) recording_refusal(*queued_.front(), [&] { other_.emplace(*options_); });
    return std::make_unique<Pair>(*options_, *runner_->judge_, other_.value());
  }

  void finish(Measurer& process, Attempt& last) {
    const ChildEnd end = process.finish(last);
    last.processes.back().end = end.description;
    if (end.timed_out) count_timeout(run_->path, last.scenario.name);
  }

  void learn_from(const OwnResult& result) {
    // The other side may find a GPU where this one does not, and that is no reason to skip.
    const bool no_gpu = result.status == Status::no_gpu && options_->against.empty();
    if (!machine_.facts.empty() || !(no_gpu || result.facts.contains(fact::gpu_uuid))) return;
    machine_.status = no_gpu ? Status::no_gpu : Status::complete;
    machine_.reason = no_gpu ? result.reason : "";
    machine_.facts = result.facts;
  }

  void show(const Attempt& attempt) const {
    show_progress(fmt::format("{}[{}/{}] {}", progress_, &attempt - run_->attempts.data() + 1,
                              run_->attempts.size(), attempt.scenario.name));
  }

  [[nodiscard]] NextStep next_step(const Attempt& attempt) const {
    const bool compared =
        attempt.status == Status::complete && attempt.against && !attempt.against->samples.empty();
    if (compared && attempt.processes.size() < options_->least_pairs) return {NextStep::confirm};
    return runner_->judge_->next_step(attempt, platform::now() - start_ < options_->patience);
  }

  [[nodiscard]] bool is_hung() const { return timeouts_in(run_->path) >= most_timeouts; }

  const Runner* runner_;
  const RunOptions* options_;
  Run* run_;
  std::string progress_;
  double start_ = platform::now();
  // What is known of the machine so far. Its facts are empty until a process has read them.
  Inspection machine_;
  std::optional<OtherProgram> other_;
  std::deque<Attempt*> queued_;
  std::vector<Attempt*> unsettled_;
};

Runner::Runner(const RunOptions& options, const Judge& judge, Words child_words)
    : options_(&options), judge_(&judge), child_words_(std::move(child_words)) {
  judge.check_ratios();
  child_words_.insert(child_words_.end(), options.as_given.begin(), options.as_given.end());
}

void Runner::begin(OwnResult& result, const fs::path& folder, const std::string& stem) const {
  result.date = timestamp();
  result.simulated = platform::simulated();
  if (!options_->machine.empty()) result.facts[fact::machine] = options_->machine;
  result.run = folder.filename();
  if (!folder.empty()) result.path = unused_result_path(folder, stem);
}

Run Runner::run(const std::vector<const Declaration*>& scenarios, const fs::path& folder,
                const std::string& progress) const {
  if (const auto warning = why_overshadowed(folder)) warn("warning: " + *warning);
  Run run{folder};
  for (const Declaration* scenario : scenarios) {
    if (options_->settings.allow_oversubscription &&
        std::ranges::count(scenario->needs, Need::oversubscription) > 0) {
      warn("warning: " + scenario->name +
           " fills the GPU's memory. That can starve other work on it, or hang the card");
    }
    // All are recorded first, so that a run that is killed between two is unfinished too.
    for (const std::size_t size : options_->sizes) {
      Attempt& attempt = run.attempts.emplace_back();
      attempt.scenario = *scenario;
      attempt.size = scenario->sized ? size : default_size;
      attempt.patience = options_->patience;
      if (!options_->against.empty()) {
        attempt.against = OtherSide{options_->terms};
        attempt.facts[fact::against] = options_->against;
      }
      const bool sweep = scenario->sized && options_->sizes.size() > 1;
      begin(attempt, folder, sweep ? fmt::format("{}@{}", scenario->name, size) : scenario->name);
      record(attempt);
      if (!scenario->sized) break;
    }
  }
  RunInProgress(*this, run, progress).settle_all();
  return run;
}

void Runner::fill_in(Inspection& inspection) const {
  MeasuringProcess process(own_command(child_words_), options_->timeout);
  recording_refusal(inspection, [&] { process.inspect(inspection); });
  process.finish(inspection);
}

Inspection Runner::inspect() const {
  Inspection inspection;
  begin(inspection, {}, inspection_name);
  fill_in(inspection);
  return inspection;
}

Inspection Runner::begin_ctest_run(const fs::path& folder, Words suite) const {
  Inspection inspection;
  inspection.suite = std::move(suite);
  inspection.awaits_summary = true;
  begin(inspection, folder, inspection_name);
  record(inspection);
  fill_in(inspection);
  record(inspection);
  return inspection;
}

}  // namespace umgate
