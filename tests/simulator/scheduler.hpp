#pragma once

// Streams and the order of their work. Nothing runs until the host waits or asks; it then runs in
// the order of virtual time, so a missing synchronization shows as stale data or as misuse.

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "allocations.hpp"
#include "launchers.hpp"

namespace umgate::simulator {

/// A GPU's resources, as bits. Work that shares none can overlap.
namespace engine {
inline constexpr unsigned multiprocessors = 1;
inline constexpr unsigned copy_in = 2;
inline constexpr unsigned copy_out = 4;
inline constexpr unsigned copy_peer = 8;
inline constexpr unsigned count = 4;
}  // namespace engine

struct Operation;
using Ticket = std::shared_ptr<Operation>;

struct Work {
  std::function<double()>
      run{};  ///< Does the work and returns its nominal time. Empty for a marker.
  unsigned engines = 0;
  bool kernel = false;
  double latency = 0;  ///< From the call until an idle GPU can start.
  std::vector<Span> writes{};
  Ticket after{};  ///< Work to wait for, besides the stream's own.

  kernels::Gate* gate = nullptr;  ///< Makes this a hold.
  double timeout = 0;
};

struct Stream {
  int device = 0;
  bool is_null = false;
  bool blocking = false;  ///< Whether it takes turns with the null stream.
  bool destroyed = false;
  unsigned outstanding_kernels = 0;
  std::deque<Ticket> waiting{};
  Ticket last{};
};

Stream& create_stream(int device, bool blocking);

/// Null for a handle that is not a live stream. The null handle means the current device's.
Stream* find_stream(cudaStream_t handle);
std::size_t live_streams();

Ticket enqueue(Stream& stream, Work work);

/// Blocks the host. Each returns the sticky error, if any.
cudaError_t finish(const Ticket& ticket);
cudaError_t finish_device(int device);
cudaError_t finish_everything();

/// Whether the work has ended by now; if so, the host counts as synchronized with it.
bool has_finished(const Ticket& ticket);
/// Whether the host has already waited for the work, or seen it finished.
bool was_synchronized(const Ticket& ticket);
double end_time(const Ticket& ticket);

/// Kernels that the host has not synchronized with.
unsigned outstanding_kernels();

/// Lets holds see their gates and the time. Called whenever the host enters the simulator.
void poll_gates();

/// Misuse if any stream is held: `what` may wait for the GPU, which waits for the host.
void forbid_while_held(const char* what);

}  // namespace umgate::simulator
