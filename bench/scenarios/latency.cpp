#include <chrono>

#include <umgate/umgate.hpp>

namespace umgate {
namespace {

constexpr std::size_t chase_nodes = 1024;
// Every node of the spread list has a page to itself, so each read needs a new translation.
constexpr std::size_t spread_spacing = 8192;
// The dense list has as many nodes in 64 pages. They are still too far apart to share a cache line.
constexpr std::size_t dense_spacing = 256;

// Lets a link with power management (ASPM) fall asleep, as it does between a program's requests.
// The thread spins, since sleeping would slow the CPU as well.
void leave_link_idle() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (std::chrono::steady_clock::now() < end) {
  }
}

// The host's clock times these, because a held stream polls host memory and keeps the link awake.
void add_small_copy(Arms& arms, const char* name, Memory from, Memory to) {
  auto& copy = arms.own<Copy>(from, to, page_stride);
  const Stream& stream = arms.device().stream();
  arms.add(name).repeat(5).prepare(leave_link_idle).time_on_host([&] {
    copy.run();
    stream.synchronize();
  });
}

void add_chase(Arms& arms, const char* name, Memory memory, std::size_t apart) {
  const auto& chase = arms.own<Chase>(memory, chase_nodes, apart);
  const Stream& stream = arms.device().stream();
  arms.add(name).time([&] { chase.launch(stream); });
}

void latency(Arms& arms) {
  add_small_copy(arms, "small-in", Memory::pinned, Memory::device);
  add_small_copy(arms, "small-out", Memory::device, Memory::pinned);
  add_chase(arms, "chase-spread", Memory::pinned, spread_spacing);
  add_chase(arms, "chase-dense", Memory::pinned, dense_spacing);
  add_chase(arms, "chase-device", Memory::device, spread_spacing);
}

const Registration latency_scenario =
    Scenario("latency", latency)
        .about("A 4 KiB copy each way, and a pointer chase through many pages of pinned memory")
        .group("transfer")
        .unsized()
        .ratio("small-in/chase-device", {Part::latency, Part::gpu}, host_margin)
        .ratio("small-out/chase-device", {Part::latency, Part::gpu}, host_margin)
        .ratio("chase-dense/chase-device", {Part::latency, Part::gpu}, host_margin)
        .ratio("chase-spread/chase-dense", {Part::latency, Part::latency}, host_margin);

}  // namespace
}  // namespace umgate
