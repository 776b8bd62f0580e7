#pragma once

#include <functional>

#include <umgate/buffer.hpp>

namespace umgate {

/// Whatever may wait for a stream calls this first. Behind a held stream it would wait for ever, so
/// this releases the hold.
void about_to_block();

/// Times work on a stream between two events.
///
/// While the host queues the work, the stream can be held by a kernel that waits for a flag. The
/// first event, the work and the second event then run back to back, and the time is free of the
/// host's launch overhead.
class StreamClock {
 public:
  explicit StreamClock(Device& device);

  /// Evicts everything from the L2 cache, and waits.
  void flush_cache() const;

  struct Reading {
    double seconds = 0;
    /// The work made a call that can block, so a hold was, or would have been, cut short.
    bool blocked = false;
    /// The hold ended by itself, so the time may include the host's.
    bool timed_out = false;
    /// The host's time in `queue_work` while the stream was held, which `seconds` leaves out.
    double held_seconds = 0;
  };

  /// `stream` belongs to the clock's device. It is idle when this returns.
  Reading time(const Stream& stream, const std::function<void()>& queue_work, bool hold);

 private:
  Device* device_;
  Buffer scratch_;
  Buffer gate_;
  detail::Owned<cudaEvent_t> start_;
  detail::Owned<cudaEvent_t> stop_;
};

}  // namespace umgate
