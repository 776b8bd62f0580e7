#include <optional>

#include "shared_arms.hpp"

namespace umgate {
namespace {

// Only a new allocation has pages that nobody has touched, so each sample makes its own.
void first_touch(Arms& arms) {
  Device& device = arms.device();
  auto& fresh = arms.own<std::optional<Buffer>>();
  const auto renew = [&] {
    fresh.reset();
    fresh.emplace(device, Memory::managed);
  };
  const auto fill = [&] { fresh->fill_on_gpu(Pattern::a); };
  const auto check_fill = [&] { fresh->verify(Pattern::a); };
  arms.add("fill-untouched").prepare(renew).time(fill).verify(check_fill);
  arms.add("fill-host-born")
      .prepare([&fresh, renew] {
        renew();
        fresh->fill_on_host(Pattern::poison);
      })
      .time(fill)
      .verify(check_fill);

  auto& born = arms.own<std::optional<VectorAdd>>();
  arms.add("gpu-born")
      .moves(3 * device.bytes())
      .prepare([&] {
        born.reset();
        born.emplace(device, Memory::managed, device.count(), gpu);
      })
      .time([&] { born->launch(); })
      .verify([&] { born->verify(); });
  add_explicit(arms);
}

const Registration first_touch_scenario =
    Scenario("first-touch", first_touch)
        .about("Pages that the GPU touches first are born there, and need no transfer")
        .group("managed")
        .needs(Need::paging)
        .ratio("gpu-born/explicit", {Part::placement, Part::gpu})
        .ratio("fill-host-born/fill-untouched", {Part::faults, Part::faults});

}  // namespace
}  // namespace umgate
