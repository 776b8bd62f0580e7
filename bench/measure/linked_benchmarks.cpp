#include "measure/linked_benchmarks.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string_view>

#include <umgate/error.hpp>

#include "support/formatting.hpp"
#include "support/spelling.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

using BenchmarkRun = benchmark::BenchmarkReporter::Run;

// Google Benchmark 1.8 told skips from errors, and began to want a unit on the least time.
template <typename AnyRun>
constexpr bool has_skips = requires(AnyRun run) {
  run.skipped;
};

// Long enough to average over fast iterations, and short enough that the arms take turns often.
constexpr const char* least_time_flag =
    has_skips<BenchmarkRun> ? "--benchmark_min_time=0.005s" : "--benchmark_min_time=0.005";

class Collector : public benchmark::BenchmarkReporter {
 public:
  Collector() {
    SetOutputStream(&listing);
    SetErrorStream(&complaints_);
  }

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& more) override {
    runs.insert(runs.end(), more.begin(), more.end());
  }

  std::vector<Run> runs;
  std::stringstream listing;

 private:
  std::ostringstream complaints_;
};

std::string regex_literal(std::string_view text) {
  constexpr std::string_view special = R"(.[\()*+?{|^$)";
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

template <typename AnyRun>
void check_outcome(const AnyRun& run, const std::string& name) {
  const std::string failed = "the benchmark '" + name + "' failed: ";
  if constexpr (has_skips<AnyRun>) {
    using Outcome = decltype(run.skipped);
    if (run.skipped == Outcome::SkippedWithError) throw Error(failed + run.skip_message);
    if (run.skipped != Outcome::NotSkipped) throw Skip(name + ": " + run.skip_message);
  } else {
    if (run.error_occurred) throw Error(failed + run.error_message);
  }
}

double seconds_in(const BenchmarkRun& run, double time) {
  return time / benchmark::GetTimeUnitMultiplier(run.time_unit);
}

// The counter is a rate, over the CPU's time unless the benchmark chose another clock.
std::size_t bytes_of(const BenchmarkRun& run) {
  const auto rate = run.counters.find("bytes_per_second");
  if (rate == run.counters.end()) return 0;
  const std::string& clock = run.run_name.time_type;
  const bool by_cpu = clock.empty() || clock == "process_time";
  const double bytes = rate->second.value * seconds_in(run, by_cpu ? run.GetAdjustedCPUTime()
                                                                   : run.GetAdjustedRealTime());
  return std::isfinite(bytes) && bytes > 0 ? static_cast<std::size_t>(std::round(bytes)) : 0;
}

}  // namespace

void set_benchmark_flags(std::vector<std::string> flags) {
  // Google Benchmark keeps the pointer to the program's name.
  static std::string program = "umgate";
  std::vector<char*> words = {program.data()};
  for (std::string& flag : flags) words.push_back(flag.data());
  auto count = static_cast<int>(words.size());
  benchmark::Initialize(&count, words.data());
  if (count > 1) throw InputError(std::string("Google Benchmark does not take ") + words[1]);
}

std::vector<std::string> list_benchmarks(const std::string& filter) {
  Collector collector;
  set_benchmark_flags({"--benchmark_list_tests=true"});
  benchmark::RunSpecifiedBenchmarks(&collector, filter);
  set_benchmark_flags({"--benchmark_list_tests=false"});
  std::vector<std::string> names;
  for (std::string name; std::getline(collector.listing, name);) names.push_back(name);
  return names;
}

std::string filter_for(const std::vector<std::string>& names) {
  std::vector<std::string> literals(names.size());
  std::ranges::transform(names, literals.begin(), regex_literal);
  return "^(" + join(literals, "|") + ")$";
}

std::string find_benchmark(const std::string& name) {
  auto found = list_benchmarks(filter_for({name}));
  if (found.empty()) {
    found = list_benchmarks("^" + regex_literal(name) +
                            "(/(min_time|min_warmup_time|iterations|repeats|threads):[0-9.]+"
                            "|/(process|real|manual)_time)+$");
  }
  if (found.size() == 1) return found.front();
  if (found.size() > 1) throw Error("'" + name + "' names several benchmarks: " + join(found));
  const auto all = list_benchmarks(".");
  if (all.empty()) throw Error("unknown benchmark '" + name + "'; the program has no BENCHMARK()");
  throw Error(unknown_word("benchmark", name, all));
}

BenchmarkReading run_benchmark(const std::string& full_name) {
  Collector collector;
  set_benchmark_flags({least_time_flag});
  benchmark::RunSpecifiedBenchmarks(&collector, filter_for({full_name}));
  BenchmarkReading reading;
  std::vector<double> times;
  for (const BenchmarkRun& run : collector.runs) {
    check_outcome(run, full_name);
    // A benchmark with repetitions may report nothing but statistics over them.
    const bool usable = run.run_type == BenchmarkRun::RT_Iteration ||
                        (times.empty() && run.aggregate_name == "median");
    if (!usable) continue;
    times.push_back(seconds_in(run, run.GetAdjustedRealTime()));
    reading.total_seconds = run.real_accumulated_time;
    reading.bytes = bytes_of(run);
  }
  if (times.empty()) throw Error("the benchmark '" + full_name + "' reported no time");
  reading.seconds = median(times);
  return reading;
}

}  // namespace umgate
