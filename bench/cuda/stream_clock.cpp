#include "cuda/stream_clock.hpp"

#include <algorithm>
#include <atomic>

#include "cuda/platform.hpp"
#include "cuda/runtime.hpp"

namespace umgate {
namespace {

constexpr std::uint64_t hold_timeout_nanoseconds = 1'000'000'000;

// A process measures on one thread, so there is at most one hold.
kernels::Gate* closed_gate = nullptr;
bool blocked = false;

void open_gate() {
  if (closed_gate == nullptr) return;
  closed_gate->open = 1;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  closed_gate = nullptr;
}

// Opens the gate on every path: an exception must not leave the GPU spinning.
struct Release {
  Release() = default;
  Release(const Release&) = delete;
  Release& operator=(const Release&) = delete;
  ~Release() { open_gate(); }
};

// Twice the cache, since its replacement is not strictly least-recently-used.
std::size_t scratch_count(const Device& device) {
  const auto cache = static_cast<std::size_t>(device.attribute(cudaDevAttrL2CacheSize));
  return std::max(2 * cache / sizeof(float), page_stride);
}

}  // namespace

void about_to_block() {
  blocked = true;
  open_gate();
}

StreamClock::StreamClock(Device& device)
    : device_(&device),
      scratch_(device, Memory::device, scratch_count(device)),
      gate_(device, Memory::pinned, page_stride),
      start_(make_event(device.ordinal(), cudaEventDefault)),
      stop_(make_event(device.ordinal(), cudaEventDefault)) {
  scratch_.fill(Pattern::a);
}

void StreamClock::flush_cache() const {
  check(kernels::flush_cache(scratch_.device_data(), scratch_.bytes(), device_->stream().get()),
        "launching the cache flush");
  device_->stream().synchronize();
}

StreamClock::Reading StreamClock::time(const Stream& stream,
                                       const std::function<void()>& queue_work, bool hold) {
  if (&stream.device() != device_) throw Error("an arm is timed on a stream of the GPU under test");
  auto* gate = static_cast<kernels::Gate*>(static_cast<void*>(gate_.data()));
  Reading reading;
  blocked = false;
  {
    const Release release;
    if (hold) {
      gate->open = 0;
      gate->timed_out = 0;
      closed_gate = gate;
      check(kernels::hold(gate, hold_timeout_nanoseconds, stream.get()), "launching the hold");
    }
    check(cudaEventRecord(start_.get(), stream.get()), "cudaEventRecord");
    const double start = hold ? platform::now() : 0;
    queue_work();
    if (closed_gate != nullptr) reading.held_seconds = platform::now() - start;
    check(cudaEventRecord(stop_.get(), stream.get()), "cudaEventRecord");
  }
  reading.blocked = blocked;
  stream.synchronize();
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "cudaEventElapsedTime");
  reading.seconds = milliseconds / 1e3;
  reading.timed_out = hold && gate->timed_out != 0;
  return reading;
}

}  // namespace umgate
