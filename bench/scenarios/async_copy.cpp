#include <umgate/umgate.hpp>

namespace umgate {
namespace {

// The clock stops when the call returns, not when the data arrives.
void async_copy(Arms& arms) {
  auto& pageable = arms.own<Copy>(Memory::pageable, Memory::device);
  auto& pinned = arms.own<Copy>(Memory::pinned, Memory::device);
  arms.add("pageable-enqueue").time_on_host([&] { pageable.run(); });
  arms.add("pinned-enqueue").repeat(5).time_on_host([&] { pinned.run(); });
}

const Registration async_copy_scenario =
    Scenario("async-copy", async_copy)
        .about("How long cudaMemcpyAsync holds the host: pageable memory against pinned")
        .group("transfer")
        .arm("pageable-enqueue", Part::staging)
        .arm("pinned-enqueue", Part::calls)
        // A pinned enqueue takes microseconds, and has varied threefold on one host.
        .host_bound_ratio("pageable-enqueue/pinned-enqueue", 4);

}  // namespace
}  // namespace umgate
