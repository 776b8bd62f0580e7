#include "other_processes.hpp"

#include "faults.hpp"
#include "machine.hpp"
#include "runtime.hpp"

namespace umgate::simulator {

// The ids are above the largest that Linux hands out, so none can be this process's own.
std::vector<OtherProcess> other_processes(int device) {
  std::vector<OtherProcess> found;
  if (machine().desktop) {
    found.push_back({4'194'306, "gnome-shell", false, true, 2});
    found.push_back({4'194'307, "gnome-remote-de", true, true, 0});
  }
  if (faults().game) found.push_back({4'194'308, "game", false, true, 90});
  if (faults().neighbour || (faults().second_gpu_busy && device == 1) ||
      (faults().late_neighbour && context(device).preloaded)) {
    found.push_back({4'194'305, "trainer", true, false, 90});
  }
  return found;
}

bool gpu_is_shared() { return faults().neighbour || faults().late_neighbour || faults().game; }

}  // namespace umgate::simulator
