#include "clock.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "diagnostics.hpp"

namespace umgate::simulator {
namespace {

struct VirtualClock {
  /// The latest time that any process has reached. It points into the mapped file.
  double* latest;
  double own;
};

std::string clock_path() {
  const std::string name = "/umgate-sim-" + std::to_string(getuid()) + ".clock";
  return setting("UMGATE_SIM_CLOCK", setting("UMGATE_LOCK_DIR", "/tmp") + name);
}

// A new file is all zeros, which is the time 0. Returns null if the file cannot be used.
double* map_clock_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
  if (file < 0) return nullptr;
  void* const mapping =
      posix_fallocate(file, 0, sizeof(double)) == 0
          ? mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
          : MAP_FAILED;
  close(file);
  return mapping == MAP_FAILED ? nullptr : static_cast<double*>(mapping);
}

VirtualClock open_clock() {
  if (double* const latest = map_clock_file(clock_path())) {
    return {latest, std::atomic_ref(*latest).load()};
  }
  if (!setting("UMGATE_SIM_CLOCK", "").empty()) {
    bad_setting("cannot keep the clock in " + clock_path() + ": " + std::strerror(errno));
  }
  // A lock folder that cannot be written is for umgate to report, so the simulator carries on.
  static double unshared = 0;
  return {&unshared, 0};
}

VirtualClock& virtual_clock() { return lasting<VirtualClock, open_clock>(); }

}  // namespace

double host_time() { return virtual_clock().own; }

void wait_until(double time) {
  VirtualClock& state = virtual_clock();
  state.own = std::max(state.own, time);
  const std::atomic_ref latest(*state.latest);
  for (double seen = latest; seen < state.own && !latest.compare_exchange_weak(seen, state.own);) {
  }
}

void catch_up() { wait_until(std::atomic_ref(*virtual_clock().latest)); }

}  // namespace umgate::simulator
