#include "measure/rounds.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <exception>

namespace umgate {
namespace {

class Collector : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) seconds.push_back(run.real_accumulated_time);
  }

  std::vector<double> seconds;
};

}  // namespace

std::vector<Sample> run_round(Sampler& sampler, std::mt19937& shuffler) {
  auto order = sampler.arms();
  std::shuffle(order.begin(), order.end(), shuffler);
  // Google Benchmark runs benchmarks in the order of registration. It is not safe for exceptions,
  // and its own way to fail exits 0, so a failure is carried past it.
  std::exception_ptr failure;
  for (Arm* arm : order) {
    const auto take_sample = [&sampler, &failure, arm](benchmark::State& state) {
      while (state.KeepRunning()) {
        try {
          if (!failure) state.SetIterationTime(sampler.sample(*arm));
        } catch (...) {
          failure = std::current_exception();
        }
      }
    };
    benchmark::RegisterBenchmark(sampler.entry_name(*arm).c_str(), take_sample)
        ->Iterations(1)
        ->UseManualTime();
  }
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector);
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  if (collector.seconds.size() != order.size()) throw Error("Google Benchmark skipped an arm");

  std::vector<Sample> samples;
  for (std::size_t i = 0; i < order.size(); ++i) {
    samples.push_back({{sampler.entry_name(*order[i]), collector.seconds[i]},
                       static_cast<double>(order[i]->bytes())});
  }
  return samples;
}

}  // namespace umgate
