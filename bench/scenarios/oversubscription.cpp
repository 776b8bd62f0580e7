#include <algorithm>
#include <vector>

#include "premises.hpp"

namespace umgate {
namespace {

// Plain allocations fill the GPU until only `room` is free. A small working set then overflows it,
// which spares the host a card's worth of memory.
void leave_only(Arms& arms, std::size_t room) {
  constexpr std::size_t largest = 1U << 30U;
  constexpr std::size_t block = 2U << 20U;
  Device& device = arms.device();
  if (device.free_memory() < room) throw Skip("needs more free memory on the GPU");
  auto& ballast = arms.own<std::vector<Buffer>>();
  for (std::size_t free = device.free_memory(); free >= room + block; free = device.free_memory()) {
    const std::size_t bytes = std::min(free - room, largest) / block * block;
    ballast.emplace_back(device, Memory::device, bytes / sizeof(float));
  }
}

// Both arms read as many bytes: one set that fits three times over, or three sets once.
void oversubscription(Arms& arms) {
  constexpr std::size_t sets = 3;
  Device& device = arms.device();
  // The driver needs some room of its own, however small --size is.
  const std::size_t set_bytes = std::max<std::size_t>(device.bytes() / 2, 32U << 20U);
  require_host_memory(2 * sets * set_bytes);
  auto& buffers = arms.own<std::vector<Buffer>>();
  for (std::size_t i = 0; i < sets; ++i) {
    buffers.emplace_back(device, Memory::managed, set_bytes / sizeof(float)).fill(Pattern::a);
  }
  leave_only(arms, 2 * set_bytes);

  const auto add = [&](const char* name, std::size_t used) {
    const auto sweep = [&buffers, used] {
      for (std::size_t i = 0; i < sets; ++i) buffers[i % used].read_on_gpu({Pattern::a});
    };
    arms.add(name).moves(sets * set_bytes).time(sweep).prepare([&buffers, sweep] {
      for (Buffer& buffer : buffers) start_on(buffer, host);
      sweep();
    });
  };
  add("sweep-evicting", sets);
  add("sweep-fitting", 1);
}

const Registration oversubscription_scenario =
    Scenario("oversubscription", oversubscription)
        .about("Sweeps of a working set 1.5 times the free memory, against one that fits")
        .group("managed")
        .revision(2)
        .needs(Need::oversubscription)
        .ratio("sweep-evicting/sweep-fitting", {Part::faults, Part::placement});

}  // namespace
}  // namespace umgate
