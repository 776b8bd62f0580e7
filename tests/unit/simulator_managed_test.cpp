// Where managed and system pages go, as the trace shows it.

#include "simulator/test_rig.hpp"

namespace umgate::simulator::rig {
namespace {

TEST(SimulatorManaged, RefusesBadAllocations) {
  const Rig rig;
  void* data = nullptr;
  EXPECT_EQ(cudaMallocManaged(&data, 0, cudaMemAttachGlobal), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMallocManaged(&data, bytes, 0), cudaErrorInvalidValue);
  EXPECT_EQ(cudaMallocManaged(&data, ~std::size_t{0}, 1), cudaErrorMemoryAllocation);
}

TEST(SimulatorManaged, RefusesBadPrefetchesAndAdvice) {
  Rig rig("h100");
  const float* data = rig.unbacked();
  EXPECT_EQ(rig.prefetch(data, peer), cudaErrorInvalidDevice);
  EXPECT_EQ(rig.prefetch(data, {}), cudaErrorInvalidValue);
  EXPECT_EQ(rig.prefetch(data, gpu, 0), cudaErrorInvalidValue);
  EXPECT_EQ(rig.prefetch(data, gpu, bytes + 1), cudaErrorInvalidValue);
  EXPECT_EQ(rig.prefetch(data, gpu, bytes, 1), cudaErrorInvalidValue);
  EXPECT_EQ(rig.prefetch(rig.device(), gpu), cudaErrorInvalidValue);
  EXPECT_EQ(rig.prefetch(rig.pageable(), gpu), cudaErrorInvalidValue);
  EXPECT_EQ(rig.last_line(), R"({"call":"cudaMemPrefetchAsync"})");
  EXPECT_EQ(Rig::advise(data, cudaMemAdviseSetAccessedBy, {cudaMemLocationTypeHostNuma, 0}),
            cudaErrorInvalidValue);
  EXPECT_EQ(rig.last_line(), R"({"call":"cudaMemAdvise"})");
}

int range_attribute(const float* data, cudaMemRangeAttribute which) {
  int value = 99;
  ok(cudaMemRangeGetAttribute(&value, sizeof value, which, data, bytes));
  return value;
}

TEST(SimulatorManaged, RangeAttributesTellRequestsAndNotResidency) {
  Rig rig;
  float* data = rig.managed();
  EXPECT_EQ(range_attribute(data, cudaMemRangeAttributeLastPrefetchLocation), cudaInvalidDeviceId);
  ok(rig.prefetch(data, cpu));
  rig.time([&] { rig.read(data); });
  EXPECT_EQ(range_attribute(data, cudaMemRangeAttributeLastPrefetchLocation), cudaCpuDeviceId);
  ok(rig.prefetch(data, gpu, chunk));
  EXPECT_EQ(range_attribute(data, cudaMemRangeAttributeLastPrefetchLocation), cudaInvalidDeviceId);
  EXPECT_EQ(range_attribute(data, cudaMemRangeAttributeAccessedBy), cudaInvalidDeviceId);
  ok(Rig::advise(data, cudaMemAdviseSetAccessedBy, gpu));
  EXPECT_EQ(range_attribute(data, cudaMemRangeAttributeAccessedBy), 0);

  int value = 0;
  EXPECT_EQ(cudaMemRangeGetAttribute(&value, sizeof value, cudaMemRangeAttributeReadMostly,
                                     rig.device(), bytes),
            cudaErrorInvalidValue);
  EXPECT_EQ(rig.last_line(), R"({"call":"cudaMemRangeGetAttribute"})");
}

TEST(SimulatorManaged, PagesFollowWhoeverTouchesThem) {
  Rig rig;
  const float* a = rig.managed();
  float* b = rig.managed();
  float* out = rig.unbacked();
  host_fill(b, Pattern::b);
  const auto add = [&] { ok(kernels::vector_add(a, b, out, count, rig.stream)); };
  EXPECT_EQ(rig.traced("faulted_in", add), 2 * bytes);
  EXPECT_EQ(rig.traced("host"), 2 * bytes);
  EXPECT_EQ(rig.traced("unbacked"), bytes);
  EXPECT_EQ(rig.traced("faulted_in", add), 0U);
  EXPECT_EQ(rig.traced("gpu"), 3 * bytes);
  EXPECT_EQ(rig.traced("faulted_out", [&] { peek(out); }), chunk);
  EXPECT_EQ(host_wrong(out, Pattern::sum), 0U);
}

TEST(SimulatorManaged, StridedAccessMovesOnlyItsChunks) {
  Rig rig;
  float* data = rig.managed();
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data, count / 4); }), 4 * chunk);
  EXPECT_EQ(rig.totals().seen, 4U);
  EXPECT_EQ(rig.totals().wrong, 0U);
}

TEST(SimulatorManaged, PrefetchSparesTheFaults) {
  Rig rig;
  float* data = rig.managed();
  EXPECT_EQ(rig.traced("prefetched_in", [&] { ok(rig.prefetch(data, gpu)); }), bytes);
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data); }), 0U);
  EXPECT_EQ(rig.traced("prefetched_out", [&] { ok(rig.prefetch(data, cpu)); }), bytes);
  EXPECT_EQ(rig.traced("faulted_out", [&] { peek(data); }), 0U);
  EXPECT_EQ(rig.traced("prefetched_in", [&] { ok(rig.prefetch(rig.unbacked(), gpu)); }), 0U);
}

TEST(SimulatorManaged, ReadMostlyOutranksPreferenceAndEndsAtAWrite) {
  Rig rig;
  float* data = rig.managed();
  ok(Rig::advise(data, cudaMemAdviseSetPreferredLocation, cpu));
  ok(Rig::advise(data, cudaMemAdviseSetReadMostly, {}));
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data); }), bytes);
  EXPECT_EQ(rig.traced("faulted_out", [&] { peek(data); }), 0U);
  EXPECT_EQ(rig.traced("duplicated"), bytes);
  data[0] = 1;
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data); }), chunk);
  ok(rig.prefetch(data, cpu));
  EXPECT_EQ(rig.traced("duplicated", [&] { rig.read(data); }), bytes);
  ok(Rig::advise(data, cudaMemAdviseUnsetReadMostly, {}));
  EXPECT_EQ(rig.traced("host", [&] { rig.read(data); }), bytes);
}

TEST(SimulatorManaged, PreferringTheHostGivesRemoteAccessButPrefetchStillMoves) {
  Rig rig;
  float* data = rig.managed();
  ok(Rig::advise(data, cudaMemAdviseSetPreferredLocation, cpu));
  EXPECT_EQ(rig.traced("remote_read", [&] { rig.read(data); }), bytes);
  EXPECT_EQ(rig.traced("remote_written", [&] { rig.write(data); }), bytes);
  EXPECT_EQ(rig.traced("prefetched_in", [&] { ok(rig.prefetch(data, gpu)); }), bytes);
  EXPECT_EQ(rig.traced("remote_read", [&] { rig.read(data); }), 0U);
}

TEST(SimulatorManaged, PreferringTheGpuMovesNothingAndOutranksAccessedBy) {
  Rig rig;
  float* data = rig.managed();
  ok(Rig::advise(data, cudaMemAdviseSetAccessedBy, gpu));
  EXPECT_EQ(rig.traced("remote_read", [&] { rig.read(data); }), bytes);
  ok(Rig::advise(data, cudaMemAdviseSetPreferredLocation, gpu));
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data); }), bytes);
  EXPECT_EQ(rig.traced("faulted_out", [&] { peek(data); }), chunk);
}

TEST(SimulatorManaged, AMappingOutlivesItsAdviceUntilThePagesMove) {
  Rig rig;
  float* data = rig.managed();
  ok(Rig::advise(data, cudaMemAdviseSetAccessedBy, gpu));
  ok(Rig::advise(data, cudaMemAdviseUnsetAccessedBy, gpu));
  ok(rig.prefetch(data, cpu));
  EXPECT_EQ(rig.traced("remote_read", [&] { rig.read(data); }), bytes);
  ok(rig.prefetch(data, gpu));
  ok(rig.prefetch(data, cpu));
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data); }), bytes);
}

TEST(SimulatorManaged, EachDuplicatedPageThatTheHostWritesIsAFault) {
  Rig rig;
  float* data = rig.managed();
  rig.time([&] { rig.read(data); });
  const double migrating = rig.time([&] { host_fill(data, Pattern::a); });
  ok(Rig::advise(data, cudaMemAdviseSetReadMostly, {}));
  rig.time([&] { rig.read(data); });
  EXPECT_GT(rig.time([&] { host_fill(data, Pattern::a); }), 8 * migrating);
}

TEST(SimulatorManaged, AFullGpuEvictsItsOldestPages) {
  Rig rig;
  float* first = rig.managed();
  float* next = rig.managed();
  std::size_t free = 0;
  std::size_t total = 0;
  ok(cudaMemGetInfo(&free, &total));
  rig.device<char>(free - bytes);
  EXPECT_EQ(rig.traced("evicted", [&] { rig.read(first); }), 0U);
  EXPECT_EQ(rig.traced("evicted", [&] { rig.read(next); }), bytes);
  EXPECT_EQ(rig.traced("faulted_out", [&] { peek(first); }), 0U);
  void* more = nullptr;
  EXPECT_EQ(cudaMalloc(&more, bytes + 1), cudaErrorMemoryAllocation);
}

#if CUDART_VERSION >= 13000
TEST(SimulatorManaged, DiscardLosesTheDataAndCopiesNothing) {
  Rig rig;
  float* data = rig.managed();
  void* pointer = data;
  std::size_t size = bytes;
  std::size_t start = 0;
  cudaMemLocation to = gpu;
  const auto discard = [&](cudaStream_t stream) {
    return cudaMemDiscardAndPrefetchBatchAsync(&pointer, &size, 1, &to, &start, 1, 0, stream);
  };
  EXPECT_EQ(discard(nullptr), cudaErrorInvalidValue);
  EXPECT_EQ(rig.traced("prefetched_in", [&] { ok(discard(rig.stream)); }), 0U);
  EXPECT_EQ(rig.traced("gpu", [&] { rig.read(data); }), bytes);
  EXPECT_EQ(rig.totals().wrong, count);
}
#endif

TEST(SimulatorManaged, PagesMoveBetweenGpus) {
  Rig rig("dual-gpu");
  float* data = rig.managed();
  ok(rig.prefetch(data, peer));
  EXPECT_EQ(rig.traced("faulted_peer", [&] { rig.read(data); }), bytes);
  EXPECT_EQ(rig.traced("peer"), bytes);
  EXPECT_EQ(rig.traced("prefetched_peer", [&] { ok(rig.prefetch(data, peer)); }), bytes);
}

TEST(SimulatorManaged, ALimitedPlatformMovesDirtyPagesAtAnyLaunch) {
  Rig rig("wsl2");
  float* data = rig.managed();
  const auto launch = [&] { ok(kernels::nothing(rig.stream)); };
  EXPECT_EQ(rig.prefetch(data, cpu), cudaErrorInvalidDevice);
  EXPECT_EQ(rig.traced("faulted_in", launch), bytes);
  peek(data);
  data[count - 1] = 1;
  EXPECT_EQ(rig.traced("faulted_in", launch), chunk);
}

TEST(SimulatorManaged, AttachmentLetsTheHostWorkBesideAKernel) {
  Rig rig("wsl2");
  float* data = rig.managed();
  EXPECT_EQ(cudaStreamAttachMemAsync(nullptr, data, 0, cudaMemAttachSingle), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamAttachMemAsync(rig.stream, data, chunk, cudaMemAttachSingle),
            cudaErrorInvalidValue);
  ok(cudaStreamAttachMemAsync(rig.new_stream(), data, 0, cudaMemAttachSingle));
  const auto work = [&] {
    ok(kernels::nothing(rig.stream));
    peek(data);
  };
  EXPECT_EQ(rig.traced("faulted_in", work), 0U);
}

TEST(SimulatorManaged, NothingMovesOnAnIntegratedGpu) {
  Rig rig("gb10");
  float* data = rig.managed();
  const double cold = rig.time([&] { rig.read(data); });
  EXPECT_EQ(rig.traced("faulted_in"), 0U);
  EXPECT_EQ(rig.traced("prefetched_in", [&] { ok(rig.prefetch(data, gpu)); }), 0U);
  EXPECT_NEAR(cold / rig.time([&] { rig.read(data); }), 1, 0.02);
}

TEST(SimulatorSystemMemory, MigratesUnderHmm) {
  Rig rig;
  float* data = rig.pageable();
  rig.read(data);
  EXPECT_EQ(rig.last_line(), R"({"call":"kernel-on-unregistered-memory"})");
  EXPECT_EQ(rig.traced("prefetched_out", [&] { ok(rig.prefetch(data, cpu)); }), bytes);
  EXPECT_EQ(rig.traced("faulted_in", [&] { rig.read(data); }), bytes);
}

TEST(SimulatorSystemMemory, MovesMoreSlowlyThanManagedMemoryUnderHmm) {
  Rig rig;
  const auto prefetch = [&](const float* data) {
    return rig.time([&] { ok(rig.prefetch(data, gpu)); });
  };
  EXPECT_GT(prefetch(rig.pageable()), 4 * prefetch(rig.managed()));
}

TEST(SimulatorSystemMemory, IsRemoteUnderAtsUntilPrefetched) {
  Rig rig("gh200");
  float* data = rig.pageable();
  EXPECT_EQ(rig.traced("remote_read", [&] { rig.read(data); }), bytes);
  ok(rig.prefetch(data, gpu));
  EXPECT_EQ(rig.traced("remote_read", [&] { rig.read(data); }), 0U);
}

TEST(SimulatorSystemMemory, IsAStickyErrorElsewhere) {
  Rig rig("h100");
  rig.read(rig.pageable());
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  EXPECT_EQ(cudaGetLastError(), cudaErrorIllegalAddress);
  EXPECT_EQ(kernels::nothing(rig.stream), cudaErrorIllegalAddress);
}

}  // namespace
}  // namespace umgate::simulator::rig
