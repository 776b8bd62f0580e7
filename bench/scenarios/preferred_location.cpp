#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

// This is the longest scenario, and keeps the whole size because a lesson's table shows its times.
void preferred_location(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::managed);
  add_cold(arms, add);
  arms.add("preferred-gpu")
      .moves(add.bytes())
      .prepare([&] { start_advised(add, Advice::preferred_location, gpu); })
      .time([&] { add.launch(); });

  // Buffers of its own, since the GPU's mapping of host pages outlives the advice. No timed launch
  // is the first, so pages that the advice did not hold would already be on the GPU.
  auto& remote = arms.own<VectorAdd>(Memory::managed);
  start_advised(remote, Advice::preferred_location, host);
  remote.settle();
  arms.add("preferred-host").moves(remote.bytes()).time([&] { remote.launch(); });
  add_explicit(arms);
}

const Registration preferred_location_scenario =
    Scenario("preferred-location", preferred_location)
        .about("Preferring the GPU moves nothing; preferring the host gives remote access")
        .group("managed")
        .quick()
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("preferred-gpu/cold", {Part::faults, Part::faults}, Part::placement)
        .ratio("preferred-host/explicit", {Part::remote, Part::gpu}, Part::placement);

}  // namespace
}  // namespace umgate
