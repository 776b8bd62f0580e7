#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cuda/monitor.hpp"
#include "cuda/neighbours.hpp"
#include "measure/settings.hpp"
#include "model/result.hpp"

namespace umgate {

/// Watches the GPUs and the host between rounds, and records in the attempt whatever would make its
/// times mean nothing. The first GPU is the one under test.
class Watch {
 public:
  /// Call it before the scenario puts work on the GPU. Under `strict` it waits for neighbours to
  /// finish, and throws Busy if they do not.
  Watch(std::vector<const Monitor*> monitors, const Settings& settings, Attempt& attempt);

  /// Call it after each round. It reads the host's memory latency. It also asks NVML, unless it did
  /// so recently, because that costs the host some milliseconds.
  void glance();

  /// Call it right after the last round, while the link is still up to speed.
  void look();

 private:
  void wait_for_neighbours(const Settings& settings);
  void saw_neighbours(const std::string& names);
  void ask_nvml();
  void note_narrow_link();
  void note_long_rounds();
  void read_clock_reasons(const Monitor& monitor);

  std::vector<const Monitor*> monitors_;
  std::vector<Neighbours> neighbours_;
  Attempt* attempt_;
  std::optional<double> last_asked_;
  /// When each round ended.
  std::vector<double> round_ends_;
  std::vector<double> latencies_;
  /// The GPUs that reported a hardware slowdown when they were last asked.
  std::set<const Monitor*> slowed_;
  std::optional<Monitor::Link> fastest_link_;
};

}  // namespace umgate
