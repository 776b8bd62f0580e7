#pragma once

// What every runtime call shares: initialisation, contexts, errors and the end of the process.

#include <cuda_runtime_api.h>

#include <cstdint>

namespace umgate::simulator {

/// Held by whoever is inside the simulator. It nests.
class Lock {
 public:
  Lock();
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
};

enum class Needs : std::uint8_t { driver, context };

/// Charges for a call and sets up what it needs. Returns the error that stops it, if any.
cudaError_t enter(Needs needs);

/// Leaves a failure in the thread's last-error slot, and passes the status on.
cudaError_t record(cudaError_t status);

template <typename Body>
cudaError_t api(Needs needs, Body body) {
  const Lock lock;
  const cudaError_t status = enter(needs);
  return record(status == cudaSuccess ? body() : status);
}

/// What the runtime keeps for one GPU.
struct Context {
  bool exists = false;
  bool preloaded = false;
  bool peer_access = false;  ///< To the other GPU's memory.
};

Context& context(int device);
int current_device();

/// Whether the process has made a context on any GPU.
bool has_context();

cudaError_t sticky_error();
void raise_sticky_error(cudaError_t error);

/// For the check for leaks.
std::size_t live_events();

}  // namespace umgate::simulator
