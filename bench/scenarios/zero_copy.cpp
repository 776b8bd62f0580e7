#include <string>

#include "shared_arms.hpp"

namespace umgate {
namespace {

// Whether mapping beats copying depends on how much of a buffer a kernel reads, and how often.
void zero_copy(Arms& arms) {
  Buffer& source = add_zero_copy(arms, arms.device().count()).a;
  add_explicit(arms);

  auto& copy = arms.own<Buffer>(Memory::device);
  const auto add_pair = [&](const std::string& use, std::size_t stride, int passes) {
    const auto read = [=](Buffer& buffer) {
      for (int pass = 0; pass < passes; ++pass) buffer.read_on_gpu({Pattern::a, stride});
    };
    arms.add("mapped-" + use).time([&source, read] { read(source); });
    arms.add("copied-" + use).prepare([&] { copy.fill(Pattern::poison); }).time([&, read] {
      copy.copy_from(source);
      read(copy);
    });
  };
  add_pair("once", 1, 1);
  add_pair("sparse", page_stride, 1);
  add_pair("repeated", 1, 4);
}

const Registration zero_copy_scenario =
    Scenario("zero-copy", zero_copy)
        .about("Kernels on pinned host memory, against device memory and against copying first")
        .group("transfer")
        .ratio("zero-copy/explicit", {Part::remote, Part::gpu})
        .ratio("mapped-once/copied-once", {Part::remote, Part::link})
        .ratio("mapped-sparse/copied-sparse", {Part::remote, Part::link}, host_margin)
        .ratio("mapped-repeated/copied-repeated", {Part::remote, Part::link});

}  // namespace
}  // namespace umgate
