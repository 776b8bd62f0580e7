// A real slowdown of known size, for accuracy.py: a copy and a kernel that do more work than they
// did when they were calibrated. EXTRA_COPY and EXTRA_KERNEL are the shares, such as 0.04. The
// ratios are set up as the link scenario's are.

#include <cstdlib>

#include <umgate/umgate.hpp>

namespace umgate {
namespace {

std::size_t with_extra(std::size_t count, const char* variable) {
  const char* extra = std::getenv(variable);
  const double factor = 1 + (extra == nullptr ? 0 : std::strtod(extra, nullptr));
  return static_cast<std::size_t>(static_cast<double>(count) * factor);
}

void slowdown(Arms& arms) {
  const std::size_t count = arms.device().count();
  auto& copy = arms.own<Copy>(Memory::pinned, Memory::device, with_extra(count, "EXTRA_COPY"));
  auto& longer = arms.own<VectorAdd>(Memory::device, with_extra(count, "EXTRA_KERNEL"));
  auto& usual = arms.own<VectorAdd>(Memory::device);
  arms.add("longer-copy").time([&] { copy.run(); });
  arms.add("longer-kernel").time([&] { longer.launch(); });
  arms.add("explicit").time([&] { usual.launch(); });
  // Any constant serves, since only a calibration bounds the ratio.
  arms.add("floor").constant(1e-4);
}

const Registration slowdown_scenario =
    Scenario("slowdown", slowdown)
        .about("A copy and a kernel that can be given more to do")
        .arm("longer-copy", Part::link)
        .arm("longer-kernel", Part::gpu)
        .arm("explicit", Part::gpu)
        .arm("floor", Part::constant)
        .ratio("longer-copy/explicit")
        .ratio("longer-kernel/floor");

}  // namespace
}  // namespace umgate
