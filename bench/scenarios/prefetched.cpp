#include "shared_arms.hpp"

namespace umgate {
namespace {

void prefetched(Arms& arms) {
  add_prefetched(arms, arms.own<VectorAdd>(Memory::managed));
  add_explicit(arms);
}

const Registration prefetched_scenario =
    Scenario("prefetched", prefetched)
        .about("After a prefetch, managed memory is as fast as explicit memory")
        .group("managed")
        .quick()
        .needs(Need::paging)
        .ratio("prefetched/explicit", {Part::placement, Part::gpu});

}  // namespace
}  // namespace umgate
