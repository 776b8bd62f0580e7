// A user's own streams and memory, and work that escapes the clock, on the simulator.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <umgate/umgate.hpp>

#include "cuda/allocate.hpp"
#include "cuda/platform.hpp"
#include "measure/escaped_work.hpp"
#include "measure/sampler.hpp"

namespace umgate {
namespace {

constexpr double own_work = 375e-6;
constexpr std::size_t own_bytes = 2U << 20U;

template <typename Failure = Error>
std::string complaint_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "no complaint";
}

#define EXPECT_SAYS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

class OwnCode : public testing::Test {
 protected:
  OwnCode() {
    set_managed_limit(0, true);
    check(cudaStreamCreateWithFlags(&non_blocking, cudaStreamNonBlocking), "creating a stream");
    check(cudaStreamCreate(&blocking), "creating a stream");
  }

  ~OwnCode() override {
    cudaStreamDestroy(non_blocking);
    cudaStreamDestroy(blocking);
    cudaFree(memory);
  }

  // One sample of an arm that `build` completes.
  double sample(const std::function<void(Arm&)>& build, Part part = Part::other) {
    static const std::function<void(Arm&)>* builder = nullptr;
    builder = &build;
    Declaration scenario;
    scenario.arms = {{"own", part}};
    scenario.body = [](Arms& arms) { (*builder)(arms.add("own")); };
    Sampler sampler(scenario, device, {}, true);
    sampler.warm_up();
    return sampler.sample(sampler.arm_named("own"));
  }

  std::vector<cudaStream_t> foreign_streams() { return {non_blocking, blocking, nullptr}; }

  Device device{0, own_bytes};
  cudaStream_t non_blocking = nullptr;
  cudaStream_t blocking = nullptr;
  void* memory = nullptr;
};

TEST_F(OwnCode, ABufferThatWasALocalVariableIsAnError) {
  Declaration scenario;
  scenario.arms = {{"own"}};
  scenario.checks_buffers = true;
  const auto set_up = [&] { const Sampler sampler(scenario, device, {}, true); };
  scenario.body = [](Arms& arms) {
    Buffer local(arms.device(), Memory::device);
    arms.add("own").time([&] { local.fill_on_gpu(Pattern::a); });
  };
  EXPECT_SAYS(complaint_of(set_up), "before arm 'own' is gone");
  scenario.body = [](Arms& arms) {
    Buffer(arms.device(), Memory::device).fill(Pattern::a);
    auto& owned = arms.own<Buffer>(Memory::device);
    arms.add("own").time([&] { owned.fill_on_gpu(Pattern::a); });
  };
  EXPECT_EQ(complaint_of(set_up), "no complaint");
}

TEST_F(OwnCode, AnArmIsTimedOnAnAdoptedStream) {
  for (cudaStream_t handle : foreign_streams()) {
    {
      const Stream stream(device, handle);
      const auto work = [&] { stream.launch_spin(own_work); };
      EXPECT_NEAR(sample([&](Arm& arm) { arm.time_on(stream, work); }), own_work, 0.05 * own_work);
    }
    EXPECT_EQ(cudaStreamSynchronize(handle), cudaSuccess) << "the stream is still the user's";
  }
}

TEST_F(OwnCode, WorkLeftOnAnotherStreamIsAnError) {
  for (cudaStream_t handle : foreign_streams()) {
    const Stream other(device, handle);
    for (const double timed : {0.0, own_work / 2}) {
      const auto work = [&] {
        if (timed > 0) device.stream().launch_spin(timed);
        other.launch_spin(own_work);
      };
      EXPECT_SAYS(complaint_of([&] { sample([&](Arm& arm) { arm.time(work); }); }),
                  "The work is on another stream");
      EXPECT_SAYS(complaint_of([&] { sample([&](Arm& arm) { arm.unheld().time(work); }); }),
                  "The work is on another stream");
    }
  }
}

TEST_F(OwnCode, WorkFinishedOnAnotherStreamIsAnError) {
  for (cudaStream_t handle : foreign_streams()) {
    const Stream other(device, handle);
    const auto work = [&] {
      other.launch_spin(own_work);
      check(cudaStreamSynchronize(handle), "cudaStreamSynchronize");
    };
    EXPECT_SAYS(complaint_of([&] { sample([&](Arm& arm) { arm.time(work); }); }),
                "If the work is on another stream");
    EXPECT_GT(sample([&](Arm& arm) { arm.time_on_host(work); }), 0.95 * own_work);
  }
}

TEST_F(OwnCode, EvenAnEmptyKernelOnAnotherStreamIsAnError) {
  const Stream other(device, non_blocking);
  const auto work = [&] { other.launch_nothing(); };
  EXPECT_SAYS(complaint_of([&] { sample([&](Arm& arm) { arm.time(work); }); }), "escaped");
  EXPECT_LT(sample([&](Arm& arm) { arm.time_on(other, work); }), 20e-6);
}

TEST_F(OwnCode, AStreamThatIsJoinedEscapesNothing) {
  const Stream other(device, non_blocking);
  const auto work = [&] {
    other.wait_for(device.stream());
    other.launch_spin(own_work);
    device.stream().wait_for(other);
  };
  EXPECT_NEAR(sample([&](Arm& arm) { arm.time(work); }), own_work, 0.05 * own_work);
}

TEST_F(OwnCode, AHostTimedArmMustWaitUnlessItTimesCalls) {
  const auto enqueue = [&](Arm& arm) {
    arm.time_on_host([&] { device.stream().launch_spin(own_work); });
  };
  EXPECT_SAYS(complaint_of([&] { sample(enqueue); }), "Synchronize before the timing ends");
  EXPECT_LT(sample(enqueue, Part::calls), own_work / 10);
}

// Runs the search as the sampler does, on made-up runs.
bool escapes(const std::function<ClockedRun(double)>& run) {
  const EscapeTrials trials{run, [] { return 3e-6; }};
  const ClockedRun first = run(0);
  return may_have_escaped(first, trials) && find_escape(first, trials, true);
}

TEST(EscapedWork, AHostThatStallsInAThirdOfItsCallsHidesNoEscapeAndInventsNone) {
  std::mt19937 random(14);
  const auto stall = [&] {
    return std::bernoulli_distribution(1.0 / 3)(random)
               ? std::exponential_distribution(1 / 2e-3)(random)
               : 0;
  };
  const auto honest = [&](double) { return ClockedRun{5e-6, 6e-6 + stall(), 2e-6 + stall()}; };
  const auto escaping = [&](double pause) {
    return ClockedRun{3e-6, 6e-6 + stall(), std::max(own_work - pause, 2e-6) + stall()};
  };
  int invented = 0;
  for (int arm = 0; arm < 20000; ++arm) invented += escapes(honest) ? 1 : 0;
  EXPECT_EQ(invented, 0);
  for (int arm = 0; arm < 200; ++arm) EXPECT_TRUE(escapes(escaping));
}

TEST(EscapedWork, AWaitThatIsAlwaysSlowIsNoEscape) {
  EXPECT_FALSE(escapes([](double) { return ClockedRun{50e-6, 6e-6, 300e-6}; }));
}

TEST(EscapedWork, AnOrdinaryArmCostsNoExtraRun) {
  const EscapeTrials none;
  EXPECT_FALSE(may_have_escaped({75e-6, 8e-6, 3e-6}, none));
}

TEST_F(OwnCode, ABufferHoldsAnyTrivialType) {
  struct Triple {
    std::uint8_t red, green, blue;
    bool operator==(const Triple&) const = default;
  };
  const std::vector<Triple> values = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  BufferOf<Triple> from(device, Memory::pinned, 3);
  BufferOf<Triple> to(device, Memory::device, 3);
  from.assign(values);
  to.assign(std::vector<Triple>(3));
  to.copy_from(from, device.stream(), 1, 1);
  EXPECT_EQ(to.to_vector(), (std::vector<Triple>{{}, {4, 5, 6}, {}}));
  EXPECT_EQ(to.bytes(), 9U);
  EXPECT_EQ(BufferOf<double>(device, Memory::device).bytes(), own_bytes);
  EXPECT_SAYS(complaint_of([&] { to.assign({{}}); }), "of 3 elements was given 1");
  EXPECT_SAYS(complaint_of([&] { BufferOf<double>(device, Memory::device, SIZE_MAX / 4 + 2); }),
              "no memory can hold");
}

TEST_F(OwnCode, AViewLeavesTheMemoryToItsOwnerAndChecksWhatItIsTold) {
  check(cudaMalloc(&memory, own_bytes), "cudaMalloc");
  auto* floats = static_cast<float*>(memory);
  Buffer(device, floats, 1000).fill(Pattern::a);
  Buffer again(device, floats, 1000);
  EXPECT_EQ(again.memory(), Memory::device);
  again.verify(Pattern::a);
  EXPECT_SAYS(complaint_of([&] { again.prefetch(gpu); }), "only managed and system memory");
  EXPECT_SAYS(complaint_of([&] { Buffer(device, floats, 1, Memory::pinned); }), "another kind");
  EXPECT_SAYS(complaint_of([&] { Buffer(device, static_cast<float*>(nullptr), 1); }), "not null");
}

TEST_F(OwnCode, AViewOfManagedMemoryMoves) {
  set_managed_limit(own_bytes, true);
  check(cudaMallocManaged(&memory, own_bytes, cudaMemAttachGlobal), "cudaMallocManaged");
  Buffer view(device, static_cast<float*>(memory), own_bytes / sizeof(float));
  view.fill(Pattern::a);
  const auto read_after = [&](const Arm::Action& prepare) {
    return sample(
        [&](Arm& arm) { arm.prepare(prepare).time([&] { view.read_on_gpu({Pattern::a}); }); });
  };
  const double resident = read_after([&] { view.move_to(gpu); });
  EXPECT_GT(read_after([&] { view.move_to(host); }), 10 * resident);
  const auto stay_on_host = [&] {
    view.move_to(host);
    view.advise(Advice::preferred_location, host);
    view.read_on_gpu({Pattern::a});
  };
  EXPECT_GT(read_after(stay_on_host), 3 * resident);
}

TEST_F(OwnCode, ViewsOfMemoryThatMigratesObeyTheManagedLimit) {
  check(cudaMallocManaged(&memory, own_bytes, cudaMemAttachGlobal), "cudaMallocManaged");
  auto* managed = static_cast<char*>(memory);
  std::vector<char> ordinary(4096);
  const auto view = [&](char* data, std::optional<Memory> claimed = {}) {
    return BufferOf<char>(device, data, 4096, claimed);
  };
  EXPECT_SAYS(complaint_of<LeftOut>([&] { view(managed); }), "the managed limit is 0");
  EXPECT_SAYS(complaint_of([&] { view(managed, Memory::device); }), "another kind");
  EXPECT_SAYS(complaint_of<LeftOut>([&] { view(ordinary.data(), Memory::system_malloc); }),
              "the managed limit is 0");
  EXPECT_SAYS(complaint_of([&] { (void)view(ordinary.data()).device_data(); }), "may not touch");

  set_managed_limit(4096, true);
  {
    const auto first = view(managed);
    EXPECT_SAYS(complaint_of<LeftOut>([&] { view(managed + 4096); }),
                "more than the managed limit");
  }
  EXPECT_SAYS(complaint_of([&] { view(managed + 1).discard_and_prefetch(gpu); }), "whole pages");
}

TEST_F(OwnCode, OnlyALimitThatTheUserGaveLeavesWorkOut) {
  const auto left_out = [&](bool given) {
    set_managed_limit(own_bytes, given);
    try {
      const Buffer buffer(device, Memory::managed, own_bytes);
    } catch (const Skip& skip) {
      return std::optional(dynamic_cast<const LeftOut*>(&skip) != nullptr);
    }
    return std::optional<bool>();
  };
  EXPECT_EQ(left_out(true), true);
  EXPECT_EQ(left_out(false), false);
}

TEST_F(OwnCode, PinnedMemoryIsReusedBetweenScenariosAndNeverInAnArm) {
  const auto seconds_to_pin = [&](Memory kind = Memory::pinned) {
    const double start = platform::now();
    const Buffer buffer(device, kind);
    return platform::now() - start;
  };
  const double fresh = seconds_to_pin();
  PinnedSpares spares;
  spares.serve(own_bytes, seconds_to_pin);
  EXPECT_GT(seconds_to_pin(), 0.9 * fresh);
  spares.serve(own_bytes, [&] {
    EXPECT_LT(seconds_to_pin(), 0.1 * fresh);
    EXPECT_GT(seconds_to_pin(Memory::write_combined), 0.9 * fresh);
    EXPECT_NE(Buffer(device, Memory::pinned).data(), Buffer(device, Memory::pinned).data());
  });
}

}  // namespace
}  // namespace umgate
