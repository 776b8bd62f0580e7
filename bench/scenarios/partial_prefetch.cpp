#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

// A store faults as a load does: the output's pages are fetched before they are overwritten.
void partial_prefetch(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::managed, share_of_size(arms.device(), 2));
  arms.add("partial")
      .prepare([&] {
        start_on(add, host);
        start_on(add.a, gpu);
        start_on(add.b, gpu);
      })
      .time([&] { add.launch(); });
  add_cold(arms, add);
  add_prefetched(arms, add);
}

const Registration partial_prefetch_scenario =
    Scenario("partial-prefetch", partial_prefetch)
        .about("Leaving the output out of a prefetch costs more than prefetched, less than cold")
        .group("managed")
        .revision(2)
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("partial/prefetched", {Part::faults, Part::placement})
        .ratio("cold/partial", {Part::faults, Part::faults}, Part::placement);

}  // namespace
}  // namespace umgate
