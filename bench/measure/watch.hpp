#pragma once

#include <optional>
#include <vector>

#include "cuda/monitor.hpp"
#include "measure/settings.hpp"
#include "model/result.hpp"

namespace umgate {

/// Watches GPUs and the host between rounds for what would make their times mean nothing. The first
/// GPU is the one under test.
class Watch {
 public:
  /// Call before the process has a context. Under `strict` it waits for neighbours to leave, and
  /// throws Busy if they do not.
  Watch(std::vector<const Monitor*> monitors, const Settings& settings, Attempt& attempt);

  /// Call right after a round and its `glance`, while the link is still up to speed.
  void look();

  /// Call after each round. It reads the host's memory latency, and looks unless the last look was
  /// recent: each costs the host some milliseconds.
  void glance();

 private:
  void saw_neighbour();
  void look_at(const Monitor& monitor);

  std::vector<const Monitor*> monitors_;
  Attempt* attempt_;
  bool sees_processes_;
  std::optional<double> last_look_;
  std::vector<double> latencies_;
  double best_rate_ = -1;
};

}  // namespace umgate
