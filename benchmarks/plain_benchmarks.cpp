// An ordinary Google Benchmark program of 200 entries that needs no GPU. The compare_*.py scripts
// run it, to see how often `umgate compare` takes the machine's noise for a change. With
// MORE_WORK="8192 1.1", the benchmarks of size 8192 work on a tenth more values.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace {

std::vector<unsigned> random_values(benchmark::State& state) {
  const char* more_work = std::getenv("MORE_WORK");
  double size = 0;
  double factor = 1;
  std::istringstream(more_work == nullptr ? "" : more_work) >> size >> factor;
  const auto count = static_cast<double>(state.range(0));
  std::vector<unsigned> values(static_cast<std::size_t>(count == size ? count * factor : count));
  state.counters["values"] = static_cast<double>(values.size());
  std::generate(values.begin(), values.end(), std::minstd_rand(std::random_device()()));
  return values;
}

void copy(benchmark::State& state) {
  const auto from = random_values(state);
  auto to = from;
  for ([[maybe_unused]] auto iteration : state) {
    std::copy(from.begin(), from.end(), to.begin());
    benchmark::DoNotOptimize(to.data());
    benchmark::ClobberMemory();
  }
}

void sum(benchmark::State& state) {
  const auto values = random_values(state);
  for ([[maybe_unused]] auto iteration : state) {
    unsigned total = std::accumulate(values.begin(), values.end(), 0U);
    benchmark::DoNotOptimize(total);
  }
}

void sort(benchmark::State& state) {
  const auto values = random_values(state);
  for ([[maybe_unused]] auto iteration : state) {
    auto sorted = values;
    std::sort(sorted.begin(), sorted.end());
    benchmark::DoNotOptimize(sorted.data());
  }
}

void insert(benchmark::State& state) {
  const auto values = random_values(state);
  for ([[maybe_unused]] auto iteration : state) {
    std::map<unsigned, unsigned> counts;
    for (const unsigned value : values) ++counts[value];
    benchmark::DoNotOptimize(counts);
  }
}

void print(benchmark::State& state) {
  const auto values = random_values(state);
  for ([[maybe_unused]] auto iteration : state) {
    std::string text;
    for (const unsigned value : values) text += std::to_string(value);
    benchmark::DoNotOptimize(text.data());
  }
}

BENCHMARK(copy)->DenseRange(4096, 163840, 4096);
BENCHMARK(sum)->DenseRange(4096, 163840, 4096);
BENCHMARK(sort)->DenseRange(2048, 4544, 64);
BENCHMARK(insert)->DenseRange(64, 2560, 64);
BENCHMARK(print)->DenseRange(64, 2560, 64);

}  // namespace

BENCHMARK_MAIN();
