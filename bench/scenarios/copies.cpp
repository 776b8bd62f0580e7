#include <algorithm>
#include <array>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "shared_arms.hpp"

namespace umgate {
namespace {

// Copies that together fill `target` with the start of `source`.
struct Pieces {
  Pieces(const Buffer& source, const Buffer& target, std::size_t count) {
    const std::size_t step = target.count() / count / 16 * 16;
    for (std::size_t i = 0; i < count; ++i) {
      to.push_back(target.data() + i * step);
      from.push_back(source.data() + i * step);
      bytes.push_back((i + 1 < count ? step : target.count() - i * step) * sizeof(float));
    }
  }

  // One call a piece, for every `stride`th from `first`.
  void loop(const Stream& stream, std::size_t first = 0, std::size_t stride = 1) const {
    for (std::size_t i = first; i < to.size(); i += stride) {
      check(cudaMemcpyAsync(to[i], from[i], bytes[i], cudaMemcpyDefault, stream.get()),
            "cudaMemcpyAsync");
    }
  }

  // From CUDA 13.1 the driver takes `by_engine` to forbid a kernel, which is the fast way within a
  // GPU.
  void batch([[maybe_unused]] const Stream& stream, [[maybe_unused]] bool by_engine) const {
#if CUDART_VERSION >= 13000
    cudaMemcpyAttributes attributes{};
    attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
    attributes.flags = by_engine ? cudaMemcpyFlagPreferOverlapWithCompute : cudaMemcpyFlagDefault;
    std::size_t first = 0;
    check_supported(cudaMemcpyBatchAsync(to.data(), from.data(), bytes.data(), to.size(),
                                         &attributes, &first, 1, stream.get()),
                    "cudaMemcpyBatchAsync");
#else
    throw Skip(needs_cuda_13);
#endif
  }

  [[nodiscard]] std::shared_ptr<CUgraphExec_st> graph(const Stream& stream) const {
    check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal),
          "cudaStreamBeginCapture");
    loop(stream);
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(stream.get(), &captured), "cudaStreamEndCapture");
    const std::shared_ptr<CUgraph_st> owner(captured, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, captured, 0), "cudaGraphInstantiateWithFlags");
    return {executable, cudaGraphExecDestroy};
  }

  std::vector<void*> to;
  std::vector<const void*> from;
  std::vector<std::size_t> bytes;
};

// The host's clock times these, since so many copies could fill the queue behind a held stream.
void add_filling(Arms& arms, const std::string& name, Buffer& target, const Arm::Action& queue) {
  arms.add(name)
      .moves(target.bytes())
      .time_on_host([&target, queue] {
        queue();
        target.device().stream().synchronize();
      })
      .verify([&] { target.verify(Pattern::a); });
}

// A trial batch shows whether this build and this machine have the call.
void add_if_batches(Arms& arms, const std::string& name, Buffer& target, const Pieces& pieces,
                    const Arm::Action& add) {
  add_or_omit(arms, {name}, [&] {
    pieces.batch(target.device().stream(), false);
    target.verify(Pattern::a);
    add();
  });
}

void add_small_copies(Arms& arms, const std::string& way, const Buffer& source, Buffer& target) {
  const std::size_t count = std::max<std::size_t>(target.bytes() / (16U << 10U), 1);
  const auto& pieces = arms.own<Pieces>(source, target, count);
  const Stream& stream = arms.device().stream();
  add_filling(arms, "pieces" + way, target, [&] { pieces.loop(stream); });
  add_if_batches(arms, "batch" + way, target, pieces, [&] {
    add_filling(arms, "batch" + way, target, [&] { pieces.batch(stream, false); });
  });
  add_filling(arms, "graph" + way, target, [&stream, graph = pieces.graph(stream)] {
    check(cudaGraphLaunch(graph.get(), stream.get()), "cudaGraphLaunch");
  });
}

void add_large_copies(Arms& arms, const Buffer& source) {
  auto& target = arms.own<Buffer>(Memory::device, Pattern::poison);
  const auto& whole = arms.own<Pieces>(source, target, std::size_t{1});
  const Stream& stream = arms.device().stream();
  const auto add = [&](const char* name) -> Arm& {
    return arms.add(name).moves(target.bytes()).verify([&] { target.verify(Pattern::a); });
  };
  add("copy-within").time([&] { whole.loop(stream); });
  // CUDA does not promise that a batch returns before its stream runs.
  add_if_batches(arms, "engine-within", target, whole,
                 [&] { add("engine-within").unheld().time([&] { whole.batch(stream, true); }); });
}

// The driver stages a pageable copy inside the call, so threads meet on whatever locks it holds.
void add_threaded_copies(Arms& arms, Buffer& target) {
  auto& source = arms.own<Buffer>(Memory::pageable, target.count());
  source.fill(Pattern::a);
  const auto& pieces =
      arms.own<Pieces>(source, target, std::clamp<std::size_t>(target.count() / 16, 1, 16));
  std::array<const Stream*, 4> streams{};
  for (auto& stream : streams) stream = &arms.own<Stream>();
  const auto copy_share = [&pieces, streams](std::size_t thread, std::size_t threads) {
    check(cudaSetDevice(streams.at(thread)->device().ordinal()), "cudaSetDevice");
    pieces.loop(*streams.at(thread), thread, threads);
  };
  for (const std::size_t threads : {std::size_t{1}, streams.size()}) {
    add_filling(arms, threads == 1 ? "one-thread" : "four-threads", target, [=] {
      std::vector<std::future<void>> others(threads - 1);
      for (std::size_t i = 1; i < threads; ++i) {
        others[i - 1] = std::async(std::launch::async, copy_share, i, threads);
      }
      copy_share(0, threads);
      for (auto& other : others) other.get();
      for (const Stream* stream : streams) stream->synchronize();
    });
  }
}

void copies(Arms& arms) {
  const Buffer& on_host = add_pinned_in(arms).source;
  const Buffer& on_gpu = add_explicit(arms).a;
  auto& target = arms.own<Buffer>(Memory::device, share_of_size(arms.device(), 4));
  target.fill(Pattern::poison);
  add_small_copies(arms, "-in", on_host, target);
  add_small_copies(arms, "-within", on_gpu, target);
  add_large_copies(arms, on_gpu);
  add_threaded_copies(arms, target);
}

const Registration copies_scenario =
    Scenario("copies", copies)
        .about("Small copies in a loop, a batch and a graph; within the GPU; from four threads")
        .method(
            "Copies of 16 KiB fill a quarter of the size, from pinned (in) or device memory "
            "(within), by cudaMemcpyAsync (pieces), cudaMemcpyBatchAsync or a captured graph. "
            "copy-within is one cudaMemcpyAsync of the whole size, and engine-within a batch of "
            "one with cudaMemcpyFlagPreferOverlapWithCompute. The threads share 16 pageable copies")
        .group("transfer")
        .ratio("pieces-in/pinned-in", {Part::copying, Part::link}, host_margin)
        // A batch to the GPU has varied almost twofold between processes on an unchanged host.
        .ratio("batch-in/pieces-in", {Part::copying, Part::copying}, limits_only)
        .ratio("graph-in/pieces-in", {Part::copying, Part::copying}, host_margin)
        .ratio("pieces-within/pieces-in", {Part::copying, Part::copying}, host_margin)
        .ratio("batch-within/pieces-in", {Part::copying, Part::copying}, host_margin)
        .ratio("graph-within/pieces-in", {Part::copying, Part::copying}, host_margin)
        .ratio("copy-within/explicit", {Part::copying, Part::gpu})
        .ratio("engine-within/copy-within", {Part::copying, Part::copying}, host_margin)
        .ratio("four-threads/one-thread", {Part::calls, Part::staging}, host_margin);

}  // namespace
}  // namespace umgate
