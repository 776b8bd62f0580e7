#pragma once

// The processes besides this one that have a context on a simulated GPU.

#include <string>
#include <vector>

namespace umgate::simulator {

struct OtherProcess {
  unsigned pid;
  std::string name;
  bool computes;
  bool draws;
  /// Its share of the GPU's time, in percent.
  unsigned load;
};

std::vector<OtherProcess> other_processes(int device);

/// Whether one of them takes turns with this process's work.
bool gpu_is_shared();

}  // namespace umgate::simulator
