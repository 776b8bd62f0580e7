#include "cli/command.hpp"
#include "cli/console.hpp"
#include "judge/verdict.hpp"
#include "measure/offered_benchmarks.hpp"
#include "runner/runner.hpp"

namespace umgate {
namespace {

struct BenchmarkOptions : CommonOptions {
  Words flags;

  void bind(OptionList& list) { list.pass_through("--benchmark_", flags); }
};

int execute_benchmark(const BenchmarkOptions& options) {
  const OfferOutcome outcome = offer_benchmarks(select_scenarios(options.operands), options.sizes,
                                                options.settings, options.flags);
  for (const auto& skip : outcome.skips) warn("skipped " + skip);
  for (const auto& error : outcome.errors) warn(error);
  if (!outcome.errors.empty()) return exit_code(Verdict::error);
  return outcome.any_done ? 0 : exit_code(Verdict::skipped);
}

}  // namespace

Command benchmark_command() {
  return make_command(
      {"benchmark", "Run arms as ordinary Google Benchmarks, with its flags; judges nothing",
       "[SCENARIO|LABEL...] [--benchmark_FLAG=VALUE...]",
       "umgate benchmark link --benchmark_filter=pinned --benchmark_repetitions=5"},
      execute_benchmark);
}

}  // namespace umgate
