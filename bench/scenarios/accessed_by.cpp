#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

void accessed_by(Arms& arms) {
  const std::size_t count = share_of_size(arms.device(), 4);
  auto& add = arms.own<VectorAdd>(Memory::managed, count);
  // The GPU's mapping outlives the advice until the pages move. Without the trip to the GPU, every
  // sample would find the last one's mapping, whether or not the advice still makes one.
  const auto map_for_gpu = [&] {
    start_on(add, gpu);
    start_advised(add, Advice::accessed_by, gpu);
  };
  arms.add("accessed-by").moves(add.bytes()).prepare(map_for_gpu).time([&] { add.launch(); });
  // A second launch crosses the link again. It would not, had the first one migrated the pages.
  arms.add("accessed-again")
      .moves(add.bytes())
      .prepare([&add, map_for_gpu] {
        map_for_gpu();
        add.settle();
      })
      .time([&] { add.launch(); });
  add_zero_copy(arms, count);
}

const Registration accessed_by_scenario =
    Scenario("accessed-by", accessed_by)
        .about("A mapping in place of faults, against zero-copy")
        .group("managed")
        .revision(2)
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("accessed-by/zero-copy", {Part::placement, Part::remote})
        .ratio("accessed-again/zero-copy", {Part::remote, Part::remote}, Part::placement);

}  // namespace
}  // namespace umgate
