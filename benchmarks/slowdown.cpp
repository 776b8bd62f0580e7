// Real slowdowns of known size, for accuracy.py and side_by_side.py: a copy and a kernel that do
// more work than their baseline did. EXTRA_WORK is the share, such as 0.04. The ratios are set up
// as the link scenario's are.

#include <cstdlib>

#include <umgate/umgate.hpp>

namespace umgate {
namespace {

std::size_t with_extra(const Device& device) {
  const char* extra = std::getenv("EXTRA_WORK");
  const double factor = 1 + (extra == nullptr ? 0 : std::strtod(extra, nullptr));
  return static_cast<std::size_t>(static_cast<double>(device.count()) * factor);
}

void longer_copy(Arms& arms) {
  auto& copy = arms.own<Copy>(Memory::pinned, Memory::device, with_extra(arms.device()));
  auto& add = arms.own<VectorAdd>(Memory::device);
  arms.add("longer-copy").time([&] { copy.run(); });
  arms.add("explicit").time([&] { add.launch(); });
}

void longer_kernel(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::device, with_extra(arms.device()));
  arms.add("longer-kernel").time([&] { add.launch(); });
  // Any constant serves, since only a calibration bounds the ratio.
  arms.add("floor").constant(1e-4);
}

// In this group, the sizes of a sweep share their processes.
const Registration longer_copy_scenario =
    Scenario("longer-copy", longer_copy)
        .about("A copy that can be given more to do")
        .group("transfer")
        .ratio("longer-copy/explicit", {Part::link, Part::gpu});

const Registration longer_kernel_scenario =
    Scenario("longer-kernel", longer_kernel)
        .about("A kernel that can be given more to do")
        .group("transfer")
        .ratio("longer-kernel/floor", {Part::gpu, Part::constant});

}  // namespace
}  // namespace umgate
