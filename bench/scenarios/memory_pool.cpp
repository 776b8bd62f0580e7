#include <unistd.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

#include <umgate/umgate.hpp>

namespace umgate {
namespace {

// Every arm allocates this many blocks and then frees them.
constexpr std::size_t pool_blocks = 4;
constexpr std::size_t pool_block_bytes = 4U << 20U;

/// Owns a pool of device memory that keeps all that it is given back, until `release`.
class Pool {
 public:
  explicit Pool(Device& device) : stream_(&device.stream()) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device.ordinal()};
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
    pool_.reset(pool);
    std::uint64_t everything = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything),
          "cudaMemPoolSetAttribute");
  }

  /// Allocates the blocks, hands them to `use`, frees them and waits.
  template <typename Use>
  void borrow(Use use) const {
    std::array<void*, pool_blocks> blocks{};
    for (void*& block : blocks) {
      check(cudaMallocFromPoolAsync(&block, pool_block_bytes, pool_.get(), stream_->get()),
            "cudaMallocAsync");
    }
    use(blocks);
    for (void* block : blocks) check(cudaFreeAsync(block, stream_->get()), "cudaFreeAsync");
    stream_->synchronize();
  }

  void cycle() const {
    borrow([](const auto& /*blocks*/) {});
  }

  void release() const {
    check(cudaMemPoolTrimTo(pool_.get(), 0), "cudaMemPoolTrimTo");
    std::uint64_t kept = 0;
    check(cudaMemPoolGetAttribute(pool_.get(), cudaMemPoolAttrReservedMemCurrent, &kept),
          "cudaMemPoolGetAttribute");
    if (kept > 0) throw Error("an empty pool kept " + std::to_string(kept) + " bytes when trimmed");
  }

 private:
  struct Destroy {
    void operator()(cudaMemPool_t pool) const noexcept { cudaMemPoolDestroy(pool); }
  };

  const Stream* stream_;
  std::unique_ptr<std::remove_pointer_t<cudaMemPool_t>, Destroy> pool_;
};

// Sends data through the first block while poison goes into the others, which must not be the same
// memory.
void check_pool_blocks(const Pool& pool, const Buffer& data, const Buffer& poison, Buffer& back) {
  pool.borrow([&](const auto& blocks) {
    const auto copy = [&](void* to, const void* from) {
      check(
          cudaMemcpyAsync(to, from, data.bytes(), cudaMemcpyDefault, data.device().stream().get()),
          "cudaMemcpyAsync");
    };
    for (std::size_t i = 0; i < blocks.size(); ++i)
      copy(blocks[i], (i == 0 ? data : poison).data());
    copy(back.data(), blocks[0]);
  });
  back.verify(Pattern::a);
}

// Zero where /proc does not say.
double resident_bytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

// It reads this process's own memory, since the host's free memory moves with every other process.
void check_pinning_gives_back(Arms& arms) {
  constexpr int cycles = 4;
  constexpr std::size_t bytes = 4U << 20U;
  const auto pin_and_free = [&] {
    Buffer block(arms.device(), Memory::pinned, bytes / sizeof(float));
    block.fill(Pattern::a);
    return resident_bytes();
  };
  // The first cycle lets the driver make whatever tables it keeps.
  const double first = pin_and_free();
  double last = first;
  for (int cycle = 0; cycle < cycles; ++cycle) last = pin_and_free();
  if (first == 0) arms.note("whether freed pinned memory comes back: unknown");
  if (last - first > 0.75 * cycles * bytes) {
    throw Error("pinned memory is not given back when it is freed: the process grew by " +
                std::to_string(static_cast<std::size_t>(last - first) >> 20U) + " MiB in " +
                std::to_string(cycles) + " cycles of cudaHostAlloc and cudaFreeHost");
  }
}

void memory_pool(Arms& arms) {
  Device& device = arms.device();
  check_pinning_gives_back(arms);
  if (device.attribute(cudaDevAttrMemoryPoolsSupported) == 0) {
    throw Skip("needs memory pools, and memoryPoolsSupported is 0");
  }
  const auto page = [&](Pattern pattern) -> Buffer& {
    auto& buffer = arms.own<Buffer>(Memory::pinned, page_stride);
    buffer.fill(pattern);
    return buffer;
  };
  const Buffer& data = page(Pattern::a);
  const Buffer& poison = page(Pattern::poison);
  Buffer& back = page(Pattern::poison);

  const auto& warm = arms.own<Pool>();
  arms.add("pool-warm").repeat(9).time_on_host([&] { warm.cycle(); });
  const auto& released = arms.own<Pool>();
  arms.add("pool-released")
      .prepare([&] { released.release(); })
      .time_on_host([&] { released.cycle(); })
      .verify([&] { check_pool_blocks(released, data, poison, back); });
  arms.add("device-malloc").time_on_host([&] {
    std::vector<Buffer> blocks;
    blocks.reserve(pool_blocks);
    while (blocks.size() < pool_blocks) {
      blocks.emplace_back(device, Memory::device, pool_block_bytes / sizeof(float));
    }
  });
}

const Registration memory_pool_scenario =
    Scenario("memory-pool", memory_pool)
        .about("cudaMallocAsync from a warm pool and a released one, against cudaMalloc")
        .group("addressing")
        .unsized()
        .ratio("pool-warm/device-malloc", Part::allocation / Part::allocation, host_margin)
        .ratio("pool-released/device-malloc", Part::allocation / Part::allocation, host_margin);

}  // namespace
}  // namespace umgate
