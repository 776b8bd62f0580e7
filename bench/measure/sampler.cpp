#include "measure/sampler.hpp"

#include <algorithm>
#include <set>

#include "cuda/platform.hpp"
#include "cuda/runtime.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

// A stalled host can make one hold time out. Only a blocking call does so every time.
constexpr int most_holds = 3;

class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { platform::push_range(name); }
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
  ~ProfilerRange() { platform::pop_range(); }
};

}  // namespace

Sampler::Sampler(const Declaration& scenario, Device& device, std::function<double()> link_rate,
                 bool hold)
    : scenario_(scenario.name), hold_(hold), clock_(device), arms_(device, std::move(link_rate)) {
  scenario.body(arms_);
  check_direct_calls();
  device.synchronize();
  std::multiset<std::string> built;
  for (const Arm& arm : arms_.arms_) {
    if (!arm.work_ && arm.constant_ <= 0) throw Error("arm '" + arm.name() + "' times nothing");
    built.insert(arm.name());
  }
  for (const auto& omitted : arms_.omitted_) built.insert(omitted.first);
  for (const auto& declared : scenario.arms) {
    if (built.erase(declared.name) != 1) {
      throw Error("arm '" + declared.name + "' must be added or omitted exactly once");
    }
  }
  if (!built.empty()) throw Error("arm '" + *built.begin() + "' is not declared");
}

std::vector<Arm*> Sampler::arms() {
  std::vector<Arm*> all;
  for (Arm& arm : arms_.arms_) all.push_back(&arm);
  return all;
}

std::string Sampler::entry_name(const Arm& arm) const { return scenario_ + ":" + arm.name(); }

void Sampler::describe(Attempt& attempt) const {
  attempt.omitted = arms_.omitted_;
  attempt.notes.insert(attempt.notes.end(), arms_.notes_.begin(), arms_.notes_.end());
}

void Sampler::warm_up() {
  for (Arm& arm : arms_.arms_) {
    if (arm.work_ && run_once(arm, false).blocked) arm.holdable_ = false;
  }
}

double Sampler::sample(Arm& arm) {
  if (!arm.work_) return arm.constant_;
  std::vector<double> times;
  for (int timeouts = 0; std::ssize(times) < arm.repeats_;) {
    const auto reading = run_once(arm, hold_ && arm.holdable_);
    if (!reading.timed_out) {
      times.push_back(reading.seconds);
    } else if (++timeouts == most_holds) {
      throw Error(
          "arm '" + arm.name() +
          "' blocked behind its held stream. Unset CUDA_LAUNCH_BLOCKING; under a debugger, "
          "sanitizer or profiler, give --no-hold; if its own calls block, mark it unheld()");
    }
  }
  const double seconds = median(times);
  if (seconds <= 0) throw Error("arm '" + arm.name() + "' took no time that the clock could see");
  return seconds;
}

StreamClock::Reading Sampler::time_work(Arm& arm, bool hold) {
  if (!arm.on_host_) clock_.flush_cache();
  const ProfilerRange range(entry_name(arm));
  if (!arm.on_host_) return clock_.time(arm.work_, hold);
  const double start = platform::now();
  arm.work_();
  return {platform::now() - start};
}

StreamClock::Reading Sampler::run_once(Arm& arm, bool hold) {
  const auto finish = [&] {
    check_direct_calls();
    arms_.device().synchronize();
  };
  try {
    if (arm.prepare_) arm.prepare_();
    finish();
    const auto reading = time_work(arm, hold);
    finish();
    if (arm.verify_) arm.verify_();
    for (Workload* workload : arms_.workloads_) workload->verify();
    finish();
    return reading;
  } catch (const DataError& failure) {
    throw DataError("arm '" + arm.name() + "': " + failure.what());
  }
}

}  // namespace umgate
