#pragma once

// The driver's protection against pages that migrate back and forth, after uvm_perf_thrashing.c in
// releases 580.142 and 590.48.01 of NVIDIA's open kernel modules.

#include "timing.hpp"

namespace umgate::simulator {

/// What the driver remembers of one chunk's faults. A prefetch clears it.
class Thrashing {
 public:
  /// Decides on a fault that would migrate the chunk. Returns how long `who` is throttled first.
  double throttle(Processor who);

  /// Whether the chunk must stay on the host, where both sides can reach it.
  [[nodiscard]] bool pinned() const { return host_time() < pinned_until_; }

  void note_migration(double time);

 private:
  double last_migration_ = 0;
  double nap_ends_ = 0;
  double pinned_until_ = 0;
  unsigned events_ = 0;
  unsigned naps_ = 0;
  Processor favoured_ = nowhere;
  bool tracked_ = false;
};

}  // namespace umgate::simulator
