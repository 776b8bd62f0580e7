#include "measure/offered_benchmarks.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "cuda/platform.hpp"
#include "measure/linked_benchmarks.hpp"
#include "measure/measure.hpp"
#include "measure/stage.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// Google Benchmark would go on until the manual times add up to half a second. For an arm of a few
// microseconds with a long preparation, that takes minutes.
constexpr benchmark::IterationCount default_iterations = 20;

std::vector<std::string> flags_named(const std::vector<std::string>& flags, std::string_view name) {
  auto named = flags;
  std::erase_if(named, [&](const std::string& flag) { return !flag.starts_with(name); });
  return named;
}

// Before version 1.8 an error is the only way to skip.
template <typename AnyState>
void show_as_skipped(AnyState& state, const std::string& reason) {
  if constexpr (requires { state.SkipWithMessage(reason); }) {
    state.SkipWithMessage(reason);
  } else {
    state.SkipWithError(("skipped: " + reason).c_str());
  }
}

/// Runs arms for Google Benchmark. It keeps one scenario set up at a time, so that the memory of
/// all of them need not fit at once.
class ArmHost {
 public:
  ArmHost(Session& session, OfferOutcome& outcome) : session_(&session), outcome_(&outcome) {}

  void run(benchmark::State& state, const Declaration& scenario, const std::string& name,
           std::size_t size) {
    Arm* arm = nullptr;
    // Even the set-up is inside the loop. A repetition that fails before its loop starts makes
    // Google Benchmark abort when it works out the statistics of the others.
    while (state.KeepRunning()) {
      try {
        if (arm == nullptr) arm = &ready_arm(scenario, name, size);
        state.SetIterationTime(stage_->sampler.sample(*arm));
        outcome_->any_done = true;
      } catch (const InputError&) {
        throw;
      } catch (const Skip& cause) {
        add_once(outcome_->skips, scenario.name + ": " + cause.what());
        return show_as_skipped(state, cause.what());
      } catch (const std::exception& cause) {
        add_once(outcome_->errors, scenario.name + ": " + cause.what());
        return state.SkipWithError(cause.what());
      }
    }
    if (arm != nullptr && arm->bytes() > 0) {
      state.SetBytesProcessed(static_cast<std::int64_t>(state.iterations()) *
                              static_cast<std::int64_t>(arm->bytes()));
    }
    if (platform::simulated()) state.SetLabel("SIMULATED");
  }

 private:
  Arm& ready_arm(const Declaration& scenario, const std::string& name, std::size_t size) {
    if (const std::pair wanted(&scenario, size); std::exchange(staged_, wanted) != wanted) {
      stage_.reset();
      failure_ = nullptr;
      try {
        stage_ = session_->set_up(scenario, size);
      } catch (...) {
        failure_ = std::current_exception();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    Arm& arm = stage_->sampler.arm_named(name);
    stage_->sampler.warm_up(arm);
    return arm;
  }

  Session* session_;
  OfferOutcome* outcome_;
  std::pair<const Declaration*, std::size_t> staged_ = {};
  std::unique_ptr<Stage> stage_;
  std::exception_ptr failure_;
};

void register_arms(ArmHost& host, const Declaration& scenario, std::vector<std::size_t> sizes,
                   bool counts_iterations) {
  if (!scenario.sized) sizes = {default_size};
  for (const std::size_t size : sizes) {
    for (const ArmDeclaration& arm : scenario.arms) {
      if (!arm.benchmark.empty()) continue;
      const std::string name =
          scenario.name + ":" + arm.name + (sizes.size() > 1 ? "/" + std::to_string(size) : "");
      const auto run = [&host, &scenario, &arm, size](benchmark::State& state) {
        host.run(state, scenario, arm.name, size);
      };
      // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it.
      auto* added = benchmark::RegisterBenchmark(name.c_str(), run);
      added->UseManualTime()->Unit(benchmark::kMicrosecond);
      if (counts_iterations) added->Iterations(default_iterations);
    }
  }
}

/// A `BENCHMARK()` by its full name, and the scenario that has it as an arm.
using LinkedArms = std::multimap<std::string, const Declaration*>;

LinkedArms linked_arms(const std::vector<const Declaration*>& scenarios) {
  LinkedArms linked;
  for (const Declaration* scenario : scenarios) {
    for (const ArmDeclaration& arm : scenario->arms) {
      if (!arm.benchmark.empty()) linked.emplace(find_benchmark(arm.benchmark), scenario);
    }
  }
  return linked;
}

// Google Benchmark calls a linked benchmark itself, so the needs of its scenario are checked and
// the GPU is taken beforehand.
void drop_unmet(std::vector<std::string>& names, const LinkedArms& linked, Session& session,
                OfferOutcome& outcome) {
  for (const auto& [name, scenario] : linked) {
    if (std::ranges::count(names, name) == 0) continue;
    try {
      session.reserve(*scenario);
      outcome.any_done = true;
    } catch (const Skip& cause) {
      add_once(outcome.skips, scenario->name + ": " + cause.what());
      std::erase(names, name);
    }
  }
}

}  // namespace

OfferOutcome offer_benchmarks(const std::vector<const Declaration*>& scenarios,
                              const std::vector<std::size_t>& sizes, const Settings& settings,
                              const std::vector<std::string>& flags) {
  const LinkedArms linked = linked_arms(scenarios);
  // Nothing is known of what a benchmark needs if no scenario has it as an arm, so it is left out.
  auto strangers = list_benchmarks(".");
  std::erase_if(strangers, [&](const std::string& name) { return linked.contains(name); });

  OfferOutcome outcome;
  Session session(settings);
  ArmHost host(session, outcome);
  const bool counts_iterations = flags_named(flags, "--benchmark_min_time").empty() &&
                                 std::getenv("BENCHMARK_MIN_TIME") == nullptr;
  for (const Declaration* scenario : scenarios) {
    register_arms(host, *scenario, sizes, counts_iterations);
  }

  // The other flags come after the last listing, which would obey them too.
  set_benchmark_flags(flags_named(flags, "--benchmark_filter"));
  const std::string filter = benchmark::GetBenchmarkFilter();
  auto names = list_benchmarks(filter);
  std::erase_if(names, [&](const auto& name) { return std::ranges::count(strangers, name) > 0; });
  set_benchmark_flags(flags);
  if (names.empty()) throw InputError("no arm matches --benchmark_filter=" + filter);

  const auto lists = flags_named(flags, "--benchmark_list_tests");
  outcome.any_done = !lists.empty() && (lists.back() == "--benchmark_list_tests" ||
                                        lists.back() == "--benchmark_list_tests=true");
  if (!outcome.any_done) drop_unmet(names, linked, session, outcome);
  if (platform::simulated()) benchmark::AddCustomContext("simulated", "true");
  if (!names.empty()) benchmark::RunSpecifiedBenchmarks(filter_for(names));
  benchmark::ClearRegisteredBenchmarks();
  return outcome;
}

}  // namespace umgate
