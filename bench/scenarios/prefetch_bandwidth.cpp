#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

// A slower prefetch moves no kernel's time, so it is timed by itself.
void prefetch_bandwidth(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::managed);
  Buffer& one = add.a;
  arms.add("prefetch-in")
      .moves(one.bytes())
      .prepare([&] { start_on(one, host); })
      .time([&] { one.prefetch(gpu); })
      .verify([&] { one.read_on_gpu({Pattern::a}); });
  arms.add("prefetch-out")
      .moves(one.bytes())
      .prepare([&] { produce_on_gpu(one); })
      .time([&] { one.prefetch(host); })
      .verify([&] { one.read_on_host({Pattern::a}); });
  add_prefetch_all(arms, add);
  // Pinning a buffer takes as long as thirty copies of it, so these two arms share one.
  add_copy(arms, "pinned-in", add_upload(arms));
  add_pinned_out(arms);
}

const Registration prefetch_bandwidth_scenario =
    Scenario("prefetch-bandwidth", prefetch_bandwidth)
        .about("Prefetches in each direction, against pinned copies of the same bytes")
        .group("managed")
        .quick()
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("prefetch-in/pinned-in", {Part::migration, Part::link}, Part::placement)
        .ratio("prefetch-out/pinned-out", {Part::migration, Part::link}, Part::placement)
        .ratio("prefetch-all/upload", {Part::migration, Part::link}, Part::placement);

}  // namespace
}  // namespace umgate
