#include "measure/watch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/platform.hpp"
#include "measure/gpu_lock.hpp"
#include "support/formatting.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

constexpr double look_interval = 0.1;

// The process that last held the lock may still be tearing its context down.
constexpr double departure_time = 0.5;

}  // namespace

Watch::Watch(std::vector<const Monitor*> monitors, const Settings& settings, Attempt& attempt)
    : monitors_(std::move(monitors)),
      attempt_(&attempt),
      // NVML lists the processes of a card's every slice, and those share no multiprocessor.
      sees_processes_(value_of(attempt.facts, fact::gpu_share) != "MIG slice") {
  const double deadline = platform::now() + (settings.strict ? settings.wait : departure_time);
  const auto in_use = [](const Monitor* monitor) { return monitor->processes().value_or(0) > 0; };
  while (sees_processes_ && std::ranges::any_of(monitors_, in_use)) {
    if (platform::now() >= deadline) {
      saw_neighbour();
      if (!settings.strict) return;
      throw Busy(fmt::format("another process was still on the GPU after {} s", settings.wait));
    }
    platform::sleep(look_interval);
  }
}

void Watch::saw_neighbour() {
  Process& process = attempt_->processes.back();
  process.neighbour = true;
  add_once(process.disturbances, "another process is on the GPU");
}

void Watch::glance() {
  latencies_.push_back(platform::memory_latency());
  if (!last_look_ || platform::now() - *last_look_ >= look_interval) look();
}

void Watch::look() {
  if (const auto link = monitors_.front()->present_link(); link && link->rate() > best_rate_) {
    best_rate_ = link->rate();
    attempt_->facts[fact::link_loaded] = link->text();
  }

  for (const Monitor* monitor : monitors_) look_at(*monitor);
  attempt_->processes.back().memory_latency = median(latencies_);
  last_look_ = platform::now();
}

void Watch::look_at(const Monitor& monitor) {
  Attempt& attempt = *attempt_;
  // A list without this very process in it shows nobody.
  const std::size_t processes = sees_processes_ ? monitor.processes().value_or(0) : 0;
  if (processes == 0) add_once(attempt.notes, "other processes on the GPU: unknown");
  if (processes > 1) saw_neighbour();

  using namespace nvml_abi;
  const auto reasons = monitor.clock_reasons();
  const auto has = [&](std::uint64_t bits) { return (reasons.value_or(0) & bits) != 0; };
  auto& disturbances = attempt.processes.back().disturbances;
  if (!reasons) add_once(attempt.notes, "throttling: unknown");
  if (has(power_cap)) add_once(attempt.notes, "the GPU was at its power cap");
  if (has(software_thermal | hardware_thermal)) add_once(disturbances, "thermal slowdown");
  if (has(hardware_slowdown | power_brake)) add_once(disturbances, "hardware slowdown");
}

}  // namespace umgate
