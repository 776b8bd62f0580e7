#include "shared_arms.hpp"

namespace umgate {
namespace {

// Pages that an earlier launch fetched should cost what cudaMalloc's do.
void resident(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::managed);
  arms.add("resident").moves(add.bytes()).prepare([&] { add.settle(); }).time([&] {
    add.launch();
  });
  add_explicit(arms);
}

const Registration resident_scenario =
    Scenario("resident", resident)
        .about("Managed pages that are already on the GPU are as fast as explicit ones")
        .group("managed")
        .quick()
        .needs(Need::paging)
        .ratio("resident/explicit", {Part::placement, Part::gpu});

}  // namespace
}  // namespace umgate
