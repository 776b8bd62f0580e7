#include "runtime.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <utility>

#include "allocations.hpp"
#include "diagnostics.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "scheduler.hpp"

namespace umgate::simulator {
namespace {

constexpr double call_seconds = 40e-9;
constexpr double context_seconds = 0.22;

struct Runtime {
  std::recursive_mutex mutex;
  std::array<Context, most_gpus> contexts;
  bool any_context = false;
  cudaError_t sticky = cudaSuccess;
};

// A pid, so that a forked child does not answer for its parent's resources.
pid_t initialised_by = 0;
thread_local int selected_device = 0;
thread_local cudaError_t last_error = cudaSuccess;

void create_context() {
  if (std::exchange(context(selected_device).exists, true)) return;
  if (!std::exchange(lasting<Runtime>().any_context, true)) {
    catch_up();
    claim_faults();
  }
  watch_host_touches();
  spend(context_seconds);
}

cudaError_t pending_error(bool clear) {
  const Lock lock;
  const cudaError_t slot = clear ? std::exchange(last_error, cudaSuccess) : last_error;
  if (machine().init_status != cudaSuccess) return machine().init_status;
  return sticky_error() != cudaSuccess ? sticky_error() : slot;
}

// Unlike an atexit handler, this runs after the destructors of all the caller's statics.
[[gnu::destructor]] void at_exit() {
  if (initialised_by != getpid()) return;
  if (faults().crash_at_exit) {
    std::fflush(nullptr);
    prctl(PR_SET_DUMPABLE, 0);  // A core file of a staged crash would only be litter.
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  // After a sticky error nothing can be released.
  if (sticky_error() != cudaSuccess) return;
  if (allocations().size() + live_streams() + live_events() == 0) return;
  misuse("a leak at exit of " + std::to_string(allocations().size()) + " allocations, " +
         std::to_string(live_streams()) + " streams and " + std::to_string(live_events()) +
         " events");
}

}  // namespace

Lock::Lock() { lasting<Runtime>().mutex.lock(); }

Lock::~Lock() { lasting<Runtime>().mutex.unlock(); }

cudaError_t enter(Needs needs) {
  poll_gates();
  spend(call_seconds);
  if (machine().init_status != cudaSuccess) return machine().init_status;
  if (initialised_by == 0) initialised_by = getpid();
  if (needs == Needs::driver) return cudaSuccess;
  create_context();
  return sticky_error();
}

cudaError_t record(cudaError_t status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

Context& context(int device) {
  return lasting<Runtime>().contexts.at(static_cast<std::size_t>(device));
}

int current_device() { return selected_device; }

bool has_context() { return lasting<Runtime>().any_context; }

cudaError_t sticky_error() { return lasting<Runtime>().sticky; }

void raise_sticky_error(cudaError_t error) {
  if (sticky_error() == cudaSuccess) lasting<Runtime>().sticky = error;
}

}  // namespace umgate::simulator

using namespace umgate::simulator;

extern "C" {

cudaError_t cudaGetLastError() { return pending_error(true); }

cudaError_t cudaPeekAtLastError() { return pending_error(false); }

cudaError_t cudaSetDevice(int device) {
  return api(Needs::driver, [&] {
    if (!machine().has_gpu(device)) return cudaErrorInvalidDevice;
    if (faults().second_gpu_reserved && device == 1) return cudaErrorDevicesUnavailable;
    selected_device = device;
    create_context();
    return cudaSuccess;
  });
}

}  // extern "C"
