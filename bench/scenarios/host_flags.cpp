#include "shared_arms.hpp"

namespace umgate {
namespace {

// The host reads write-combined memory at some tens of MB/s, so it reads only a little.
constexpr std::size_t read_count = (64U << 10U) / sizeof(float);
constexpr std::size_t pin_count = (4U << 20U) / sizeof(float);

void add_host_read(Arms& arms, const char* name, Memory memory) {
  auto& buffer = arms.own<Buffer>(memory, read_count);
  arms.add(name)
      .moves(buffer.bytes())
      .repeat(5)
      .prepare([&] { buffer.fill(Pattern::a); })
      .time_on_host([&] { buffer.read_on_host({Pattern::a}); });
}

void host_flags(Arms& arms) {
  Device& device = arms.device();
  add_pinned_in(arms);
  add_copy(arms, "portable-in", arms.own<Copy>(Memory::portable, Memory::device));
  add_copy(arms, "combined-in", arms.own<Copy>(Memory::write_combined, Memory::device));
  try {
    add_copy(arms, "registered-in", arms.own<Copy>(Memory::registered, Memory::device));
  } catch (const Skip& reason) {
    arms.omit("registered-in", reason.what());
  }
  add_host_read(arms, "combined-read", Memory::write_combined);
  add_host_read(arms, "pinned-read", Memory::pinned);
  arms.add("pin-and-free").time_on_host([&] {
    const Buffer block(device, Memory::pinned, pin_count);
  });
}

const Registration host_flags_scenario =
    Scenario("host-flags", host_flags)
        .about("Registered, portable and write-combined memory against pinned; the cost of pinning")
        .group("transfer")
        .arm("pinned-in", Part::link)
        .arm("registered-in", Part::link)
        .arm("portable-in", Part::link)
        .arm("combined-in", Part::link)
        .arm("combined-read", Part::host)
        .arm("pinned-read", Part::host)
        .arm("pin-and-free", Part::calls)
        .ratio("registered-in/pinned-in")
        .ratio("portable-in/pinned-in")
        .ratio("combined-in/pinned-in")
        .host_bound_ratio("combined-read/pinned-read")
        // Pinning is the kernel's work, and varies twofold on an unchanged virtual machine.
        .uncalibrated_ratio("pin-and-free/pinned-in");

}  // namespace
}  // namespace umgate
