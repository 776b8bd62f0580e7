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
  add_or_omit(arms, {"registered-in"}, [&] {
    add_copy(arms, "registered-in", arms.own<Copy>(Memory::registered, Memory::device));
  });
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
        .ratio("registered-in/pinned-in", {Part::link, Part::link})
        .ratio("portable-in/pinned-in", {Part::link, Part::link})
        .ratio("combined-in/pinned-in", {Part::link, Part::link})
        .ratio("combined-read/pinned-read", {Part::host, Part::host}, host_margin)
        // Pinning is the kernel's work, and varies twofold on an unchanged virtual machine.
        .ratio("pin-and-free/pinned-in", {Part::calls, Part::link}, limits_only);

}  // namespace
}  // namespace umgate
