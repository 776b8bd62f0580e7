// The host's clock and memory, and the profiler's ranges.

#include "cuda/platform.hpp"

#include <ctime>

#include "diagnostics.hpp"
#include "faults.hpp"
#include "protection.hpp"
#include "replay.hpp"
#include "runtime.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

namespace umgate::platform {

using namespace simulator;

bool simulated() { return true; }

double now() {
  constexpr double reading_seconds = 25e-9;
  const Lock lock;
  // A process without a context times no work, and may be waiting for one that does.
  if (!has_context()) catch_up();
  poll_gates();
  spend(reading_seconds);
  return host_time();
}

// A day alone keeps the real time of day, so that the runs of that day stay in order.
double date_offset() {
  const std::string date = setting("UMGATE_SIM_DATE", "");
  if (date.empty()) return 0;
  const std::time_t real = std::time(nullptr);
  std::tm parts{};
  const char* rest = strptime(date.c_str(), "%F", gmtime_r(&real, &parts));
  if (rest != nullptr && *rest != '\0') rest = strptime(rest, "T%TZ", &parts);
  if (rest == nullptr || *rest != '\0') {
    bad_setting("UMGATE_SIM_DATE is '" + date + "'; write 2026-01-31 or 2026-01-31T08:15:00Z");
  }
  return std::difftime(timegm(&parts), real);
}

void sleep(double seconds) {
  const Lock lock;
  if (!has_context()) catch_up();
  poll_gates();
  wait_until(host_time() + seconds);
  poll_gates();
}

double memory_latency() {
  const Lock lock;
  return 100e-9 * faults().busy_host * faults().slow_all * replayed().memory_latency;
}

void push_range(const std::string& name) {
  const Lock lock;
  trace::push(name);
  for (const auto& [address, allocation] : allocations()) meter(whole(allocation));
}

void pop_range() {
  const Lock lock;
  trace::pop();
}

}  // namespace umgate::platform
