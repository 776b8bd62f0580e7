#pragma once

// Which other processes are using a GPU. A process that only holds an idle context, as a desktop's
// daemons do, is no neighbour.
//
// NVML makes this harder than it sounds. In a container its process ids may be the host's, so this
// process cannot be found by its own id. Some drivers cannot say which process is working. And its
// figures cover about the last second, so they include the work of an umgate that has just ended.

#include <string>
#include <vector>

#include "cuda/monitor.hpp"

namespace umgate {

/// Says that the process with this id takes turns with this one, and so is no neighbour. It must
/// make its context only after this process has first called `before_work`.
void note_partner(unsigned pid);

class Neighbours {
 public:
  explicit Neighbours(const Monitor& monitor);

  /// The neighbours' names and ids, or nothing. Ask while this process has no work on the GPU. The
  /// answer may be wrong for `memory_seconds` after such work, but only towards "busy".
  [[nodiscard]] std::string before_work();

  /// The same while this process works, when the GPU's own load says nothing. A process that has
  /// started computing since `before_work` is a neighbour, and so is one that NVML shows working.
  [[nodiscard]] std::string during_work();

  /// What `during_work` could not see, as a note; or nothing.
  [[nodiscard]] const std::string& blind_spot() const { return blind_spot_; }

  /// How long NVML's figures may still show work that has ended.
  static constexpr double memory_seconds = 1.5;

 private:
  using Clients = std::vector<Monitor::Client>;

  [[nodiscard]] Clients without_this_process(Clients clients) const;

  const Monitor* monitor_;
  Clients known_;
  std::string blind_spot_;
};

}  // namespace umgate
