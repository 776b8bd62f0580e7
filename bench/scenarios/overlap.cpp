#include <algorithm>
#include <array>
#include <string>

#include "shared_arms.hpp"

namespace umgate {
namespace {

// A vector add whose buffers start and end on the host.
class Pipeline : public Workload {
 public:
  Pipeline(Device& device, Memory memory, std::size_t count)
      : on_host(device, memory, count), on_gpu(device, Memory::device, count) {}

  void run(const Stream& stream, std::size_t first, std::size_t count) {
    on_gpu.a.copy_from(on_host.a, stream, first, count);
    on_gpu.b.copy_from(on_host.b, stream, first, count);
    on_gpu.launch(stream, first, count);
    on_host.out.copy_from(on_gpu.out, stream, first, count);
    ran_ = true;
  }

  // The inputs on the GPU are poisoned too, or a lost upload would go unseen.
  void verify() override {
    if (!std::exchange(ran_, false)) return;
    on_host.out.verify(Pattern::sum);
    on_gpu.verify();
    on_gpu.a.fill(Pattern::poison);
    on_gpu.b.fill(Pattern::poison);
  }

  VectorAdd on_host;
  VectorAdd on_gpu;

 private:
  bool ran_ = false;
};

Pipeline& add_pipeline(Arms& arms, const std::string& suffix, Memory memory, std::size_t count) {
  constexpr std::size_t chunks = 16;
  const Stream& main = arms.device().stream();
  std::array<const Stream*, 4> streams{};
  for (auto& stream : streams) stream = &arms.own<Stream>();
  auto& pipeline = arms.own<Pipeline>(memory, count);
  const std::size_t bytes = pipeline.on_gpu.bytes();
  arms.add("serial" + suffix).moves(bytes).time([&, count] { pipeline.run(main, 0, count); });
  arms.add("overlapped" + suffix).moves(bytes).time([&, streams, count] {
    // Whole cache lines, so that no copy is misaligned. The last chunk takes the remainder.
    const std::size_t step = count / chunks / 16 * 16;
    for (const Stream* stream : streams) stream->wait_for(main);
    for (std::size_t i = 0; i < chunks; ++i) {
      pipeline.run(*streams.at(i % streams.size()), i * step,
                   i + 1 < chunks ? step : count - i * step);
    }
    for (const Stream* stream : streams) main.wait_for(*stream);
  });
  return pipeline;
}

void overlap(Arms& arms) {
  const std::size_t count = arms.device().count();
  Pipeline& pinned = add_pipeline(arms, "", Memory::pinned, count);
  // At most 8 MiB, since pageable copies take up to ten times as long.
  add_pipeline(arms, "-pageable", Memory::pageable, std::min<std::size_t>(count / 4, 2U << 20U));

  // The pipeline hides only its download, behind one of its two uploads. So its ratio is about
  // 3 / (1 + pinned-both / pinned-in), which is 1 on a healthy host that carries one direction at a
  // time. A copy beside a kernel of about its length gains on any machine with a copy engine.
  Buffer& from = pinned.on_host.a;
  auto& to = arms.own<Buffer>(Memory::device, share_of_size(arms.device(), 4));
  to.fill(Pattern::poison);
  add_behind_and_beside(
      arms, "copy-behind", "copy-beside", static_cast<double>(to.bytes()) / 25e9, {},
      [&](const Stream& stream) { to.copy_from(from, stream); }, [&] { to.verify(Pattern::a); });
}

const Registration overlap_scenario =
    Scenario("overlap", overlap)
        .about("Copies and kernels in chunks over streams, against one after another")
        .group("transfer")
        .revision(2)
        .needs(Need::copy_engine)
        .ratio("serial/overlapped", {Part::link, Part::overlap})
        .ratio("serial-pageable/overlapped-pageable", {Part::staging, Part::staging}, host_margin)
        .ratio("copy-behind/copy-beside", {Part::link, Part::overlap});

}  // namespace
}  // namespace umgate
