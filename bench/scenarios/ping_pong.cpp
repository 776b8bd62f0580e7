#include <optional>

#include "premises.hpp"

namespace umgate {
namespace {

constexpr Pass a_to_b{Pattern::a, page_stride, Pattern::b};
constexpr Pass b_to_a{Pattern::b, page_stride, Pattern::a};

// The driver takes a fifth quick migration of a page for thrashing. It then throttles the page ten
// times and pins it on the host, which these many turns outlast. It remembers, so the page is new.
void add_rally(Arms& arms, const char* name, Memory memory) {
  constexpr int turns = 64;
  Device& device = arms.device();
  auto& page = arms.own<std::optional<Buffer>>();
  arms.add(name)
      .prepare([&page, &device, memory] {
        if (memory == Memory::managed) page.reset();
        if (!page) page.emplace(device, memory, page_stride).fill(Pattern::a);
      })
      .time_on_host([&] {
        for (int turn = 0; turn < turns; ++turn) {
          page->read_on_gpu(a_to_b);
          device.stream().synchronize();
          page->read_on_host(b_to_a);
        }
      });
}

// Each sample has a new allocation, and its three migrations stay clear of thrash protection.
void ping_pong(Arms& arms) {
  Device& device = arms.device();
  auto& shared = arms.own<std::optional<Buffer>>();
  auto& on_gpu = arms.own<Buffer>(Memory::managed);
  auto& on_host = arms.own<Buffer>(Memory::managed);
  const auto take_turns = [&device](Buffer& gpu_pages, Buffer& host_pages, const Pass& last) {
    gpu_pages.read_on_gpu(a_to_b);
    device.stream().synchronize();
    host_pages.read_on_host(b_to_a);
    gpu_pages.read_on_gpu(last);
    device.stream().synchronize();
  };
  arms.add("turns-shared")
      .prepare([&] {
        shared.reset();
        shared.emplace(device, Memory::managed, Pattern::a);
      })
      .time_on_host([=, &shared] { take_turns(*shared, *shared, a_to_b); });
  arms.add("turns-apart")
      .prepare([&] {
        start_on(on_gpu, gpu);
        on_gpu.fill_on_gpu(Pattern::a);
        on_host.fill_on_host(Pattern::b);
      })
      .time_on_host([=, &on_gpu, &on_host] { take_turns(on_gpu, on_host, b_to_a); });
  add_rally(arms, "rally-managed", Memory::managed);
  add_rally(arms, "rally-pinned", Memory::pinned);
}

const Registration ping_pong_scenario =
    Scenario("ping-pong", ping_pong)
        .about("The CPU and the GPU take turns on the same pages, against each on its own")
        .group("managed")
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("turns-shared/turns-apart", {Part::faults, Part::placement}, host_margin)
        // When protection sets in depends on the timing of single faults.
        .ratio("rally-managed/rally-pinned", {Part::faults, Part::latency}, Margin{0.5});

}  // namespace
}  // namespace umgate
