// The library's own benchmark, with a fixture, arguments, manual time and a main. umgate takes this
// file as it is.

#include <benchmark/benchmark.h>

#include <optional>

#include "rows.hpp"

namespace {

class Rows : public benchmark::Fixture {
 public:
  void SetUp(benchmark::State& state) override {
    const auto count = static_cast<std::size_t>(state.range(0));
    context.emplace();
    lengths = context->allocate<rows::Length>(count);
    offsets = context->allocate<rows::Length>(count);
    rows::require(
        cudaMemsetAsync(lengths.get(), 1, count * sizeof(rows::Length), context->stream()));
    rows::require(cudaEventCreate(&start));
    rows::require(cudaEventCreate(&stop));
    // The first call grows the pool.
    context->find_offsets(lengths.get(), offsets.get(), static_cast<int>(count));
  }

  void TearDown(benchmark::State& /*state*/) override {
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    lengths.reset();
    offsets.reset();
    context.reset();
  }

  std::optional<rows::Context> context;
  rows::Pooled<rows::Length> lengths;
  rows::Pooled<rows::Length> offsets;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
};

BENCHMARK_DEFINE_F(Rows, Offsets)(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    rows::require(cudaEventRecord(start, context->stream()));
    context->find_offsets(lengths.get(), offsets.get(), static_cast<int>(state.range(0)));
    rows::require(cudaEventRecord(stop, context->stream()));
    rows::require(cudaEventSynchronize(stop));
    float milliseconds = 0;
    rows::require(cudaEventElapsedTime(&milliseconds, start, stop));
    state.SetIterationTime(milliseconds / 1e3);
  }
  state.SetBytesProcessed(state.iterations() * state.range(0) * 2 *
                          std::int64_t{sizeof(rows::Length)});
}

BENCHMARK_REGISTER_F(Rows, Offsets)->Arg(16'000'000)->Arg(64'000'000)->UseManualTime();

}  // namespace

BENCHMARK_MAIN();
