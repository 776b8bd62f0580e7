#include "measure/watch.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/platform.hpp"
#include "measure/gpu_lock.hpp"
#include "support/formatting.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

constexpr double nvml_interval = 0.1;
constexpr double long_scenario = 2;

}  // namespace

Watch::Watch(std::vector<const Monitor*> monitors, const Settings& settings, Attempt& attempt)
    : monitors_(std::move(monitors)), attempt_(&attempt) {
  // NVML lists the processes of every slice of a card, and those share no multiprocessor.
  if (value_of(attempt.facts, fact::gpu_share) == "MIG slice") {
    add_once(attempt.notes, "other processes on the GPU: unknown");
    return;
  }
  for (const Monitor* monitor : monitors_) neighbours_.emplace_back(*monitor);
  wait_for_neighbours(settings);
}

void Watch::wait_for_neighbours(const Settings& settings) {
  // What looks like a neighbour at first may be the umgate that ran just before this one.
  const double wait = std::max(settings.strict ? settings.wait : 0, Neighbours::memory_seconds);
  const double deadline = platform::now() + wait;
  for (Neighbours& gpu : neighbours_) {
    std::string names = gpu.before_work();
    for (; !names.empty() && platform::now() < deadline; names = gpu.before_work()) {
      platform::sleep(nvml_interval);
    }
    if (names.empty()) continue;
    saw_neighbours(names);
    if (settings.strict) {
      throw Busy(
          fmt::format("another process was still using the GPU after {} s: {}", wait, names));
    }
  }
}

void Watch::saw_neighbours(const std::string& names) {
  Process& process = attempt_->processes.back();
  process.neighbour = true;
  add_once(process.disturbances, "another process is using the GPU: " + names);
}

void Watch::glance() {
  round_ends_.push_back(platform::now());
  latencies_.push_back(platform::memory_latency());
  if (!last_asked_ || platform::now() - *last_asked_ >= nvml_interval) ask_nvml();
}

void Watch::look() {
  ask_nvml();
  note_narrow_link();
  note_long_rounds();
}

void Watch::note_long_rounds() {
  if (round_ends_.size() < 2) return;
  const double round =
      (round_ends_.back() - round_ends_.front()) / static_cast<double>(round_ends_.size() - 1);
  if (round * least_samples <= long_scenario) return;
  add_once(attempt_->notes,
           fmt::format("{} runs long on this machine: {} rounds take over {} s{}",
                       attempt_->scenario.name, least_samples, long_scenario,
                       attempt_->scenario.sized ? ". A smaller --size is quicker" : ""));
}

void Watch::note_narrow_link() {
  // Only a discrete GPU's data goes over PCIe.
  const auto best = monitors_.front()->best_link();
  if (best && fastest_link_ && fastest_link_->width < best->width &&
      value_of(attempt_->facts, fact::gpu_class) == "discrete") {
    add_once(attempt_->notes,
             fmt::format("the link is x{}, and the GPU can do x{}. Unless its slot is that narrow, "
                         "reseat the card",
                         fastest_link_->width, best->width));
  }
}

void Watch::ask_nvml() {
  const auto link = monitors_.front()->present_link();
  if (link && (!fastest_link_ || link->rate() > fastest_link_->rate())) {
    fastest_link_ = link;
    attempt_->facts[fact::link_loaded] = link->text();
  }
  for (Neighbours& gpu : neighbours_) {
    if (const std::string names = gpu.during_work(); !names.empty()) saw_neighbours(names);
    if (!gpu.blind_spot().empty()) add_once(attempt_->notes, gpu.blind_spot());
  }
  for (const Monitor* monitor : monitors_) read_clock_reasons(*monitor);
  attempt_->processes.back().memory_latency = median(latencies_);
  last_asked_ = platform::now();
}

void Watch::read_clock_reasons(const Monitor& monitor) {
  using namespace nvml_abi;
  const auto reasons = monitor.clock_reasons();
  const auto has = [&](std::uint64_t bits) { return (reasons.value_or(0) & bits) != 0; };
  auto& disturbances = attempt_->processes.back().disturbances;
  if (!reasons) add_once(attempt_->notes, "throttling: unknown");
  if (has(power_cap)) add_once(attempt_->notes, "the GPU was at its power cap");
  if (has(software_thermal | hardware_thermal)) add_once(disturbances, "thermal slowdown");
  // A change of clocks can raise the plain bit for a moment, so it must be seen twice running.
  const bool slowed_before = slowed_.erase(&monitor) > 0;
  if (has(hardware_slowdown)) slowed_.insert(&monitor);
  if (has(power_brake) || (slowed_before && has(hardware_slowdown)))
    add_once(disturbances, "hardware slowdown");
}

}  // namespace umgate
