#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

// Each time covers the launch too, since a discard may leave work for the first touch.
void discard(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::managed);
  const auto only_output_on_host = [&] {
    start_on(add.a, gpu);
    start_on(add.b, gpu);
    start_on(add.out, host);
  };
  arms.add("output-prefetched").prepare(only_output_on_host).time([&] {
    add.out.prefetch(gpu);
    add.launch();
  });
  arms.add("output-discarded").prepare(only_output_on_host).time([&] {
    add.out.discard_and_prefetch(gpu);
    add.launch();
  });
  add_prefetch_all(arms, add);
  add_prefetch_all(arms, add, true);
}

const Registration discard_scenario =
    Scenario("discard", discard)
        .about("A discard of a write-only buffer and a batch of prefetches, against plain ones")
        .group("managed")
        .needs(Need::discard)
        .needs(Need::migration)
        .ratio("output-prefetched/output-discarded", {Part::migration, Part::placement})
        .ratio("prefetch-batch/prefetch-all", {Part::migration, Part::migration}, Part::placement);

}  // namespace
}  // namespace umgate
