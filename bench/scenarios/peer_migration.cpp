#include <optional>

#include "premises.hpp"

namespace umgate {
namespace {

void add_moves(Arms& arms) {
  auto& buffer = arms.own<Buffer>(Memory::managed, Pattern::a);
  // By way of the host, which drops any mapping that would let the GPU read the pages in place.
  const auto start_on_peer = [&] {
    start_on(buffer, host);
    start_on(buffer, peer);
  };
  arms.add("peer-faults").moves(buffer.bytes()).prepare(start_on_peer).time([&] {
    buffer.read_on_gpu({Pattern::a});
  });
  arms.add("peer-prefetch").moves(buffer.bytes()).prepare(start_on_peer).time([&] {
    buffer.prefetch(gpu);
    buffer.read_on_gpu({Pattern::a});
  });
}

// Two GPUs on one page is thrashing, which the driver remembers, so each sample has new pages.
void add_shared_reads(Arms& arms) {
  Device& device = arms.device();
  auto& buffer = arms.own<std::optional<Buffer>>();
  const auto both_read = [&] {
    const Stream& other = device.peer().stream();
    buffer->read_on_gpu({Pattern::a}, other);
    buffer->read_on_gpu({Pattern::a});
    other.synchronize();
    device.stream().synchronize();
  };
  for (const bool advised : {false, true}) {
    arms.add(advised ? "both-duplicated" : "both-migrating")
        .prepare([&buffer, &device, both_read, advised] {
          buffer.reset();
          buffer.emplace(device, Memory::managed, Pattern::a);
          if (advised) start_advised(*buffer, Advice::read_mostly, gpu);
          both_read();
        })
        .time_on_host(both_read);
  }
}

void peer_migration(Arms& arms) {
  add_moves(arms);
  add_shared_reads(arms);
}

const Registration peer_migration_scenario =
    Scenario("peer-migration", peer_migration)
        .about("Managed pages between two GPUs, by fault and by prefetch; both reading at once")
        .group("multi-gpu")
        .needs(Need::paging)
        .needs(Need::second_gpu)
        .ratio("peer-faults/peer-prefetch", {Part::faults, Part::migration})
        .ratio("both-migrating/both-duplicated", {Part::faults, Part::placement}, host_margin);

}  // namespace
}  // namespace umgate
