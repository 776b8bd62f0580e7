// Benchmarks that know nothing of umgate, for test_package.py. Those that must give a known time
// set it by hand.

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>

namespace {

class Table : public benchmark::Fixture {
 public:
  void SetUp(benchmark::State& state) override {
    const char* loss = std::getenv("TABLE_LOSS");
    seconds = static_cast<double>(state.range(0)) * 1e-6 *
              (loss != nullptr ? std::strtod(loss, nullptr) : 1);
  }

  double seconds = 0;
};

BENCHMARK_DEFINE_F(Table, Lookup)(benchmark::State& state) {
  while (state.KeepRunning()) state.SetIterationTime(seconds);
  state.SetBytesProcessed(state.iterations() * 1000);
}
BENCHMARK_REGISTER_F(Table, Lookup)->Arg(100)->Arg(1000)->UseManualTime();

template <typename T>
void repeated(benchmark::State& state) {
  while (state.KeepRunning()) state.SetIterationTime(50e-6);
}
BENCHMARK_TEMPLATE(repeated, char*)
    ->Repetitions(3)
    ->ReportAggregatesOnly()
    ->Unit(benchmark::kMillisecond)
    ->UseManualTime();

void plain(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::ClobberMemory();
}
BENCHMARK(plain)->Iterations(1000);
BENCHMARK(plain)->Name("threaded")->Threads(1)->Threads(2);

void broken(benchmark::State& state) { state.SkipWithError("the table is missing"); }
BENCHMARK(broken);

void unfinished(benchmark::State& state) {
  constexpr std::size_t bytes = 1U << 20U;
  static void* host = nullptr;
  static void* gpu = nullptr;
  if (host == nullptr) {
    cudaMallocHost(&host, bytes);
    cudaMalloc(&gpu, bytes);
    std::atexit([] {
      cudaFreeHost(host);
      cudaFree(gpu);
    });
  }
  while (state.KeepRunning()) {
    cudaMemcpyAsync(gpu, host, bytes, cudaMemcpyDefault, nullptr);
    state.SetIterationTime(2e-6);
  }
}
BENCHMARK(unfinished)->Iterations(1)->UseManualTime();

void migrating(benchmark::State& state) {
  std::puts("migrating ran");
  while (state.KeepRunning()) state.SetIterationTime(1e-3);
}
BENCHMARK(migrating)->Iterations(1)->UseManualTime();

}  // namespace

BENCHMARK_MAIN();
