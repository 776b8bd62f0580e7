#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

// A fault on the host fetches up to a 2 MiB block, so "a few" pages must be far fewer than blocks.
constexpr std::size_t few_pages = 2;

// From R590 a fault that takes a page from its preferred place fetches no others with it. One fault
// a page is slow, so these arms read less.
void add_small_reads(Arms& arms) {
  auto& result = arms.own<Buffer>(Memory::managed, share_of_size(arms.device(), 16));
  for (const bool advised : {false, true}) {
    arms.add(advised ? "read-preferred" : "read-unadvised")
        .moves(result.bytes())
        .prepare([&result, advised] {
          produce_on_gpu(result);
          if (advised) start_advised(result, Advice::preferred_location, gpu, gpu);
        })
        .time_on_host([&] { result.read_on_host({Pattern::a}); });
  }
}

void read_back(Arms& arms) {
  auto& result = arms.own<Buffer>(Memory::managed);
  const Stream& stream = arms.device().stream();
  const auto produce = [&] { produce_on_gpu(result); };
  arms.add("read-faulting").moves(result.bytes()).prepare(produce).time_on_host([&] {
    result.read_on_host({Pattern::a});
  });
  arms.add("read-prefetched").moves(result.bytes()).prepare(produce).time_on_host([&] {
    result.prefetch(host);
    stream.synchronize();
    result.read_on_host({Pattern::a});
  });
  arms.add("read-few").prepare(produce).time_on_host([&] {
    result.read_on_host({Pattern::a, result.count() / few_pages + 1});
  });
  add_small_reads(arms);
}

const Registration read_back_scenario =
    Scenario("read-back", read_back)
        .about("The host reads a result by faults, after a prefetch, or only a few pages of it")
        .group("managed")
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("read-faulting/read-prefetched", {Part::faults, Part::migration}, host_margin)
        .ratio("read-faulting/read-few", {Part::faults, Part::faults}, host_margin)
        .ratio("read-preferred/read-unadvised", {Part::faults, Part::faults}, host_margin);

}  // namespace
}  // namespace umgate
