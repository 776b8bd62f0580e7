#include "premises.hpp"

namespace umgate {
namespace {

// One node in each of the driver's 2 MiB blocks: within a block, one fault may fetch the next node.
constexpr std::size_t nodes = 32;
constexpr std::size_t spacing = 2U << 20U;

void fault_latency(Arms& arms) {
  auto& chase = arms.own<Chase>(Memory::managed, nodes, spacing);
  const Stream& stream = arms.device().stream();
  const auto follow = [&] { chase.launch(stream); };
  arms.add("chase-cold").prepare([&] { start_on(chase.buffer, host); }).time(follow);
  arms.add("chase-resident")
      .prepare([&] {
        start_on(chase.buffer, host);
        start_on(chase.buffer, gpu);
      })
      .time(follow);
}

const Registration fault_latency_scenario =
    Scenario("fault-latency", fault_latency)
        .about("Faults one after another, by pointer chase, against the same chase when resident")
        .group("managed")
        .unsized()
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("chase-cold/chase-resident", {Part::faults, Part::placement});

}  // namespace
}  // namespace umgate
