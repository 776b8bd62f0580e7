#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

void busy_stream(Arms& arms) {
  auto& buffer = arms.own<Buffer>(Memory::managed, Pattern::a);
  add_behind_and_beside(
      arms, "prefetch-behind", "prefetch-beside", static_cast<double>(buffer.bytes()) / 12e9,
      [&] { start_on(buffer, host); }, [&](const Stream& stream) { buffer.prefetch(gpu, stream); },
      [&] { buffer.read_on_gpu({Pattern::a}); });
}

const Registration busy_stream_scenario =
    Scenario("busy-stream", busy_stream)
        .about("A prefetch queued behind a long kernel, against one beside it on another stream")
        .group("managed")
        .revision(2)
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("prefetch-behind/prefetch-beside", {Part::migration, Part::migration});

}  // namespace
}  // namespace umgate
