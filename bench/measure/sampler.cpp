#include "measure/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "cuda/platform.hpp"
#include "cuda/runtime.hpp"
#include "measure/linked_benchmarks.hpp"
#include "model/catalog.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

// A stalled host can make one hold time out. Only a blocking call does so every time.
constexpr int most_holds = 3;

constexpr std::size_t empty_readings = 9;

class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { platform::push_range(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { platform::pop_range(); }
};

// Device::synchronize also fetches the kernels' tally, which would count as the arm's work here.
double seconds_until_idle(double pause) {
  if (pause > 0) platform::sleep(pause);
  const double start = platform::now();
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  return platform::now() - start;
}

// A result names the GPU under test, so it must not hold the times of another.
void check_current(const Device& device, const std::string& benchmark) {
  int current = 0;
  check(cudaGetDevice(&current), "cudaGetDevice");
  if (current == device.ordinal()) return;
  throw Error("the benchmark '" + benchmark +
              "' chose another GPU than --device; choose the GPU with CUDA_VISIBLE_DEVICES");
}

}  // namespace

Sampler::Sampler(const Declaration& scenario, Device& device, std::function<double()> link_rate,
                 bool hold)
    : scenario_(scenario.name), hold_(hold), clock_(device), arms_(device, std::move(link_rate)) {
  build_arms(scenario);
  check_direct_calls();
  device.synchronize();
  check_arms(scenario);
}

void Sampler::build_arms(const Declaration& scenario) {
  for (Combination& combination : combinations(scenario)) {
    arms_.parameters_ = std::move(combination.values);
    arms_.suffix_ = std::move(combination.suffix);
    if (scenario.body != nullptr) scenario.body(arms_);
  }
  if (scenario.checks_buffers) arms_.check_buffers();
  arms_.parameters_.clear();
  arms_.suffix_.clear();
  for (const auto& declared : scenario.arms) {
    ArmState& state = states_[declared.name];
    state.times_calls = declared.part == Part::calls || declared.part == Part::staging;
    if (declared.benchmark.empty() || arms_.omitted_.contains(declared.name)) continue;
    state.benchmark = declared.benchmark;
    arms_.add(declared.name).on_host_ = true;
  }
}

void Sampler::check_arms(const Declaration& scenario) const {
  std::multiset<std::string> built;
  for (const Arm& arm : arms_.arms_) built.insert(arm.name());
  for (const auto& omitted : arms_.omitted_) built.insert(omitted.first);
  for (const auto& declared : scenario.arms) {
    if (built.erase(declared.name) != 1) {
      throw Error("arm '" + declared.name + "' must be added or omitted exactly once");
    }
  }
  if (!built.empty()) throw Error("arm '" + *built.begin() + "' is not declared");
  for (const Arm& arm : arms_.arms_) {
    if (is_constant(arm) && arm.constant_ <= 0) {
      throw Error("arm '" + arm.name() + "' times nothing");
    }
  }
}

bool Sampler::is_constant(const Arm& arm) const {
  return !arm.work_ && !states_.at(arm.name()).benchmark;
}

std::vector<Arm*> Sampler::arms() {
  std::vector<Arm*> all;
  all.reserve(arms_.arms_.size());
  for (Arm& arm : arms_.arms_) all.push_back(&arm);
  return all;
}

Arm& Sampler::arm_named(const std::string& name) {
  const auto found = std::ranges::find(arms_.arms_, name, &Arm::name);
  if (found == arms_.arms_.end()) throw Skip(arms_.omitted_.at(name));
  return *found;
}

std::string Sampler::entry_name(const Arm& arm) const { return scenario_ + ":" + arm.name(); }

void Sampler::describe(Attempt& attempt) const {
  attempt.omitted = arms_.omitted_;
  attempt.notes.insert(attempt.notes.end(), arms_.notes_.begin(), arms_.notes_.end());
}

void Sampler::warm_up(Arm& arm) {
  if (auto& benchmark = states_.at(arm.name()).benchmark) benchmark = find_benchmark(*benchmark);
  if (!is_constant(arm) && run_once(arm, false).reading.blocked) arm.holdable_ = false;
}

void Sampler::warm_up() {
  for (Arm& arm : arms_.arms_) warm_up(arm);
}

double Sampler::sample(Arm& arm) {
  if (is_constant(arm)) return arm.constant_;
  std::vector<double> times;
  while (std::ssize(times) < arm.repeats_) {
    const Outcome outcome = run_in_time(arm, 0);
    check_for_escape(arm, outcome.coverage);
    times.push_back(outcome.reading.seconds);
  }
  const double seconds = median(times);
  if (!std::isfinite(seconds) || seconds <= 0) {
    throw Error("arm '" + arm.name() + "' took no time that the clock could see");
  }
  return seconds;
}

// Runs the arm until its hold, if it has one, does not time out.
Sampler::Outcome Sampler::run_in_time(Arm& arm, double pause) {
  for (int holds = 0; holds < most_holds; ++holds) {
    const Outcome outcome = run_once(arm, hold_ && arm.holdable_, pause);
    if (!outcome.reading.timed_out) return outcome;
  }
  throw Error("arm '" + arm.name() +
              "' blocked behind its held stream. Unset CUDA_LAUNCH_BLOCKING; under a debugger, "
              "sanitizer or profiler, give --no-hold; if its own calls block, mark it unheld()");
}

void Sampler::check_for_escape(Arm& arm, const ClockedRun& coverage) {
  ArmState& state = states_.at(arm.name());
  const EscapeTrials trials{[&](double pause) { return run_in_time(arm, pause).coverage; },
                            [this] { return empty_reading(); }};
  if (state.acquitted || !may_have_escaped(coverage, trials)) return;
  if (const auto escape = find_escape(coverage, trials, !arm.on_host_)) {
    throw Error("arm '" + arm.name() + "': work escaped the clock: " + *escape);
  }
  state.acquitted = true;
}

double Sampler::empty_reading() {
  if (!empty_reading_) {
    std::vector<double> times(empty_readings);
    for (double& seconds : times)
      seconds = clock_
                    .time(
                        arms_.device().stream(), [] {}, true)
                    .seconds;
    empty_reading_ = median(times);
  }
  return *empty_reading_;
}

Sampler::Outcome Sampler::time_work(Arm& arm, bool hold) {
  if (!arm.on_host_) clock_.flush_cache();
  const ProfilerRange range(entry_name(arm));
  if (const auto& benchmark = states_.at(arm.name()).benchmark) {
    const BenchmarkReading run = run_benchmark(*benchmark);
    check_current(arms_.device(), *benchmark);
    arm.moves(run.bytes);
    return {{run.seconds}, {run.total_seconds}};
  }
  if (arm.on_host_) {
    const double start = platform::now();
    arm.work_();
    const double seconds = platform::now() - start;
    return {{seconds}, {seconds}};
  }
  const Stream& stream = arm.stream_ != nullptr ? *arm.stream_ : arms_.device().stream();
  const auto reading = clock_.time(stream, arm.work_, hold);
  return {reading, {reading.seconds, reading.held_seconds}};
}

Sampler::Outcome Sampler::run_once(Arm& arm, bool hold, double pause) {
  const auto finish = [&] {
    check_direct_calls();
    arms_.device().synchronize();
  };
  try {
    if (arm.prepare_) arm.prepare_();
    finish();
    Outcome outcome = time_work(arm, hold);
    check_direct_calls();
    if (!arm.on_host_ || !states_.at(arm.name()).times_calls) {
      outcome.coverage.afterwards = seconds_until_idle(pause);
    }
    finish();
    if (arm.verify_) arm.verify_();
    for (Workload* workload : arms_.workloads_) workload->verify();
    finish();
    return outcome;
  } catch (const DataError& failure) {
    throw DataError("arm '" + arm.name() + "': " + failure.what());
  }
}

}  // namespace umgate
