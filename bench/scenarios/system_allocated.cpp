#include <malloc.h>

#include "shared_arms.hpp"

namespace umgate {
namespace {

// Left alone, the C library maps each large block by itself, and the two kinds would be one.
VectorAdd& own_on_the_heap(Arms& arms, std::size_t count) {
  mallopt(M_MMAP_MAX, 0);
  return arms.own<VectorAdd>(Memory::system_malloc, count);
}

// Under ATS a cold kernel reads these pages where they are. HMM migrates them one small page at a
// time, which is slow, and its first migration splits any huge pages for good.
void system_allocated(Arms& arms) {
  const Device& device = arms.device();
  const bool ats = device.attribute(cudaDevAttrPageableMemoryAccessUsesHostPageTables) != 0;
  const std::size_t count = share_of_size(device, ats ? 1 : 16);
  auto& from_malloc = own_on_the_heap(arms, count);
  add_cold(arms, from_malloc, "malloc-cold");
  add_prefetched(arms, from_malloc, "malloc-prefetched");
  auto& from_mmap = arms.own<VectorAdd>(Memory::system_mmap, count);
  add_cold(arms, from_mmap, "mmap-cold");
  add_prefetched(arms, from_mmap, "mmap-prefetched");
  auto& managed = arms.own<VectorAdd>(Memory::managed, count);
  add_cold(arms, managed);
  add_prefetched(arms, managed);
}

const Registration system_allocated_scenario =
    Scenario("system-allocated", system_allocated)
        .about("malloc and mmap memory under HMM or ATS, cold and prefetched, against managed")
        .group("managed")
        .revision(3)
        .needs(Need::system_memory)
        .ratio("malloc-cold/cold", {Part::faults, Part::faults})
        .ratio("malloc-prefetched/prefetched", {Part::placement, Part::placement})
        .ratio("malloc-cold/malloc-prefetched")
        .ratio("mmap-cold/cold", {Part::faults, Part::faults})
        .ratio("mmap-prefetched/prefetched", {Part::placement, Part::placement});

}  // namespace
}  // namespace umgate
