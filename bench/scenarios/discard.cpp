#include "premises.hpp"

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
}

const Registration discard_scenario =
    Scenario("discard", discard)
        .about("Discarding a write-only buffer, against prefetching what it holds")
        .group("managed")
        .needs(Need::discard)
        .needs(Need::migration)
        .ratio("output-prefetched/output-discarded", Part::migration / Part::placement);

}  // namespace
}  // namespace umgate
