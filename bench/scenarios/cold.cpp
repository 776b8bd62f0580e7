#include "shared_arms.hpp"

namespace umgate {
namespace {

// Pages left on the host must cost more than pages moved ahead of the launch. Slower faults only
// raise that ratio, so they are also set against plain copies of the same bytes.
void cold(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::managed);
  add_cold(arms, add);
  add_prefetched(arms, add);
  add_upload(arms);
}

const Registration cold_scenario =
    Scenario("cold", cold)
        .about("A kernel that faults its pages in, against a prefetched one and against copies")
        .group("managed")
        .quick()
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("cold/prefetched", {Part::faults, Part::placement})
        .ratio("cold/upload", {Part::faults, Part::link});

}  // namespace
}  // namespace umgate
