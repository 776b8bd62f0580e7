#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

// Each page that the host writes while it is duplicated is a fault of its own, so a few suffice.
constexpr std::size_t written_pages = 256;

void read_on_both(Buffer& buffer) {
  buffer.read_on_gpu({Pattern::a, page_stride});
  buffer.device().stream().synchronize();
  buffer.read_on_host({Pattern::a, page_stride});
}

void refill_on_host(Buffer& buffer) {
  start_on(buffer, host);
  buffer.fill_on_host(Pattern::a);
}

void duplicate(Buffer& buffer) {
  refill_on_host(buffer);
  start_advised(buffer, Advice::read_mostly, gpu);
  read_on_both(buffer);
}

void add_reads(Arms& arms) {
  const std::size_t count = share_of_size(arms.device(), 2);
  auto& plain = arms.own<Buffer>(Memory::managed, count);
  auto& advised = arms.own<Buffer>(Memory::managed, count);
  arms.add("reads-migrating").prepare([&] { refill_on_host(plain); }).time_on_host([&] {
    read_on_both(plain);
  });
  arms.add("reads-duplicated").prepare([&] { duplicate(advised); }).time_on_host([&] {
    read_on_both(advised);
  });
}

void add_writes(Arms& arms) {
  auto& plain = arms.own<Buffer>(Memory::managed, written_pages * page_stride);
  auto& advised = arms.own<Buffer>(Memory::managed, written_pages * page_stride);
  static constexpr Pass rewrite{Pattern::a, page_stride, Pattern::b};
  // The GPU reads afterwards, to show that its copy did not outlive the write.
  arms.add("write-duplicated")
      .prepare([&] { duplicate(advised); })
      .time_on_host([&] { advised.read_on_host(rewrite); })
      .verify([&] {
        advised.read_on_gpu({Pattern::b, page_stride});
      });
  arms.add("write-unshared").repeat(5).prepare([&] { refill_on_host(plain); }).time_on_host([&] {
    plain.read_on_host(rewrite);
  });
}

void read_mostly(Arms& arms) {
  add_reads(arms);
  add_writes(arms);
}

const Registration read_mostly_scenario =
    Scenario("read-mostly", read_mostly)
        .about("Both sides read the same pages, with and without duplication; a write ends it")
        .group("managed")
        .revision(2)
        .needs(Need::paging)
        .needs(Need::migration)
        .ratio("reads-migrating/reads-duplicated", {Part::faults, Part::placement}, host_margin)
        .ratio("write-duplicated/write-unshared", {Part::faults, Part::host}, host_margin);

}  // namespace
}  // namespace umgate
