#include "judge/busy_host.hpp"

#include <algorithm>
#include <array>

namespace umgate {

bool same_host_setup(const Facts& before, const Facts& after) {
  constexpr std::array keys = {fact::kernel, fact::page_size, fact::huge_pages,
                               fact::iommu,  fact::numa_node, fact::numa_bound};
  return std::ranges::all_of(
      keys, [&](const char* key) { return value_of(before, key) == value_of(after, key); });
}

std::optional<double> host_slowdown(const JudgedRatio& ratio) {
  constexpr double least = 1.10;
  if (!ratio.bound || !ratio.bound->baseline) return std::nullopt;
  const double was = ratio.bound->baseline->memory_latency;
  if (was <= 0 || ratio.memory_latency < least * was) return std::nullopt;
  return ratio.memory_latency / was;
}

bool waits_for_host(Part part) {
  constexpr std::array parts = {Part::link,      Part::remote, Part::staging, Part::overlap,
                                Part::migration, Part::faults, Part::calls,   Part::host};
  return std::ranges::count(parts, part) > 0;
}

}  // namespace umgate
