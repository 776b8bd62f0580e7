// The process that takes turns with this one is no neighbour, where NVML gives its true id.

#include "cuda/gpus.hpp"
#include "cuda/neighbours.hpp"
#include "simulator/other_processes.hpp"
#include "simulator/test_rig.hpp"

namespace umgate::simulator::rig {
namespace {

TEST(SimulatorPartner, IsKnownByItsId) {
  choose("t4", "neighbour");
  const Gpu gpu = find_gpus().front();
  const Monitor monitor(gpu.pci_address);
  Neighbours neighbours(monitor);
  make_current(gpu);
  const unsigned busy = other_processes(0).at(0).pid;
  note_partner(busy + 1);
  EXPECT_NE(neighbours.during_work(), "");
  note_partner(busy);
  EXPECT_EQ(neighbours.during_work(), "");
}

}  // namespace
}  // namespace umgate::simulator::rig
