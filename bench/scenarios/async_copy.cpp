#include <algorithm>

#include <umgate/umgate.hpp>

namespace umgate {
namespace {

// The clock stops when the call returns, not when the data arrives.
void async_copy(Arms& arms) {
  // At 8 MiB the two differ a hundredfold already, so more would only take time.
  const std::size_t count = std::min<std::size_t>(arms.device().count(), 2U << 20U);
  auto& pageable = arms.own<Copy>(Memory::pageable, Memory::device, count);
  auto& pinned = arms.own<Copy>(Memory::pinned, Memory::device, count);
  arms.add("pageable-enqueue").time_on_host([&] { pageable.run(); });
  arms.add("pinned-enqueue").repeat(5).time_on_host([&] { pinned.run(); });
}

const Registration async_copy_scenario =
    Scenario("async-copy", async_copy)
        .about("How long cudaMemcpyAsync holds the host: pageable memory against pinned")
        .group("transfer")
        .revision(2)
        // A pinned enqueue takes microseconds, and varies threefold on an unchanged host.
        .ratio("pageable-enqueue/pinned-enqueue", {Part::staging, Part::calls}, limits_only);

}  // namespace
}  // namespace umgate
