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
        .arm("zero-copy", Part::remote)
        .arm("explicit", Part::gpu)
        .arm("mapped-once", Part::remote)
        .arm("copied-once", Part::link)
        .arm("mapped-sparse", Part::remote)
        .arm("copied-sparse", Part::link)
        .arm("mapped-repeated", Part::remote)
        .arm("copied-repeated", Part::link)
        .ratio("zero-copy/explicit")
        .ratio("mapped-once/copied-once")
        .host_bound_ratio("mapped-sparse/copied-sparse")
        .ratio("mapped-repeated/copied-repeated");

}  // namespace
}  // namespace umgate
