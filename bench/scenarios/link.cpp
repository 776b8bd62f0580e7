#include "shared_arms.hpp"

namespace umgate {
namespace {

// The two floors are constants of the hardware. They end the chain: when everything slows together,
// only a ratio to one of them moves.
void add_floors(Arms& arms, const VectorAdd& add) {
  const Device& device = arms.device();
  // The clock is in kHz and the width in bits. Data moves on both edges of the clock, but a GB10
  // (integrated, compute capability 12) gives a clock that already counts both.
  const bool counts_edges = device.attribute(cudaDevAttrIntegrated) != 0 &&
                            device.attribute(cudaDevAttrComputeCapabilityMajor) == 12;
  const double dram_rate = (counts_edges ? 1e3 : 2e3) *
                           device.attribute(cudaDevAttrMemoryClockRate) *
                           device.attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
  const auto add_floor = [&](const char* name, std::size_t bytes, double rate,
                             const char* unknown) {
    if (rate <= 0) return arms.omit(name, unknown);
    arms.add(name).moves(bytes).constant(static_cast<double>(bytes) / rate);
  };
  add_floor("dram-floor", add.bytes(), dram_rate, "the GPU does not tell its memory's peak rate");
  add_floor("link-floor", device.bytes(), arms.link_rate(), "the link's peak rate is unknown");
}

void link(Arms& arms) {
  Copy& in = add_pinned_in(arms);
  Copy& out = add_pinned_out(arms);
  const std::size_t bytes = arms.device().bytes();
  const Stream& main = arms.device().stream();
  const Stream& side = arms.own<Stream>();
  arms.add("pinned-both").moves(2 * bytes).time([&] {
    side.wait_for(main);
    in.run(main);
    out.run(side);
    main.wait_for(side);
  });
  arms.add("kernel-in").moves(bytes).time([&] { in.run_by_kernel(); });
  arms.add("kernel-out").moves(bytes).time([&] { out.run_by_kernel(); });
  add_floors(arms, add_explicit(arms));
}

const Registration link_scenario =
    Scenario("link", link)
        .about("Pinned copies in, out, both ways and by kernel, down to the hardware's peak rates")
        .group("transfer")
        .quick()
        .ratio("pinned-in/explicit", {Part::link, Part::gpu})
        .ratio("explicit/dram-floor", {Part::gpu, Part::constant})
        .ratio("pinned-out/pinned-in", {Part::link, Part::link})
        .ratio("pinned-both/pinned-in", {Part::overlap, Part::link})
        .ratio("kernel-in/pinned-in", {Part::remote, Part::link})
        .ratio("kernel-out/pinned-out", {Part::remote, Part::link})
        .ratio("pinned-in/link-floor", {Part::link, Part::constant});

}  // namespace
}  // namespace umgate
