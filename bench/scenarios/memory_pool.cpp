#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>

#include "shared_arms.hpp"

namespace umgate {
namespace {

// Every arm allocates this many blocks and then frees them.
constexpr std::size_t pool_blocks = 4;
constexpr std::size_t pool_block_bytes = 4U << 20U;

/// Owns a pool of device or pinned memory that keeps all that it is given back, until `release`.
class Pool {
 public:
  Pool(Device& device, Place place) : stream_(&device.stream()) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    const cudaMemLocation on_gpu{cudaMemLocationTypeDevice, device.ordinal()};
    properties.location = place == gpu ? on_gpu : cudaMemLocation{cudaMemLocationTypeHost, 0};
    // Left at 0, it would be the driver's choice, and could change with the machine's memory.
    properties.maxSize = 256U << 20U;
    cudaMemPool_t pool = nullptr;
    check(cudaMemPoolCreate(&pool, &properties), "cudaMemPoolCreate");
    pool_.reset(pool);
    if (place == host) {
      const cudaMemAccessDesc access{on_gpu, cudaMemAccessFlagsProtReadWrite};
      check(cudaMemPoolSetAccess(pool, &access, 1), "cudaMemPoolSetAccess");
    }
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

// Memory that the library keeps shows in this process's size. Pages that the kernel keeps pinned
// show only in a count for the whole host, which other processes move too. So that count must grow
// by just the size of each of several blocks.
void check_pinning_gives_back(Arms& arms) {
  constexpr double mebibyte = 1U << 20U;
  const auto pin_and_free = [&](double bytes) {
    Buffer(arms.device(), Memory::pinned, static_cast<std::size_t>(bytes) / sizeof(float))
        .fill(Pattern::a);
  };
  // The first cycle lets the driver make whatever tables it keeps.
  pin_and_free(4 * mebibyte);
  const double resident = resident_bytes();
  double total = 0;
  bool pins_kept = true;
  for (const double bytes : {4 * mebibyte, 2 * mebibyte, 6 * mebibyte, 4 * mebibyte}) {
    const double pinned = pinned_host_memory().value_or(0);
    pin_and_free(bytes);
    pins_kept &= std::abs(pinned_host_memory().value_or(0) - pinned - bytes) < bytes / 4;
    total += bytes;
  }
  if (resident == 0 || !pinned_host_memory()) {
    arms.note("whether freed pinned memory comes back: unknown");
  }
  if (pins_kept || resident_bytes() - resident > 0.75 * total) {
    throw Error(std::string("pinned memory is not given back when it is freed: ") +
                (pins_kept ? "the kernel's count of pinned pages" : "the process") +
                " grew with each cycle of cudaHostAlloc and cudaFreeHost");
  }
}

// Such a pool rests on the host's NUMA calls, which a container may forbid although the attribute
// is set. So a pool that cannot make its first blocks and give them back counts as missing.
void require_host_pools([[maybe_unused]] Device& device) {
#if CUDART_VERSION >= 13000
  if (device.attribute(cudaDevAttrHostMemoryPoolsSupported) == 0) {
    throw Skip("needs pools of host memory, and hostMemoryPoolsSupported is 0");
  }
  try {
    const Pool trial(device, host);
    trial.cycle();
    trial.release();
  } catch (const Error& failure) {
    cudaGetLastError();
    throw Skip(std::string("needs pools of host memory: ") + failure.what());
  }
#else
  throw Skip(needs_cuda_13);
#endif
}

void add_pools(Arms& arms, const std::string& prefix, Place place) {
  // The data comes from the other side of the link.
  const auto page = [&](Pattern pattern) -> Buffer& {
    auto& buffer = arms.own<Buffer>(place == gpu ? Memory::pinned : Memory::device, page_stride);
    buffer.fill(pattern);
    return buffer;
  };
  const Buffer& data = page(Pattern::a);
  const Buffer& poison = page(Pattern::poison);
  Buffer& back = page(Pattern::poison);

  const auto& warm = arms.own<Pool>(place);
  const auto& released = arms.own<Pool>(place);
  arms.add(prefix + "warm").repeat(9).time_on_host([&] { warm.cycle(); });
  arms.add(prefix + "released")
      .prepare([&] { released.release(); })
      .time_on_host([&] { released.cycle(); })
      .verify([&] { check_pool_blocks(released, data, poison, back); });
}

void memory_pool(Arms& arms) {
  Device& device = arms.device();
  check_pinning_gives_back(arms);
  if (device.attribute(cudaDevAttrMemoryPoolsSupported) == 0) {
    throw Skip("needs memory pools, and memoryPoolsSupported is 0");
  }
  add_pools(arms, "pool-", gpu);
  add_or_omit(arms, {"host-pool-warm", "host-pool-released"}, [&] {
    require_host_pools(device);
    add_pools(arms, "host-pool-", host);
  });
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
        .about("Warm and released pools of device and of pinned memory, against cudaMalloc")
        .method(
            "An arm gets and frees four blocks of 4 MiB, by the host's clock: with cudaMalloc, or "
            "with cudaMallocFromPoolAsync from a pool that holds them (warm) or was just trimmed "
            "to 0 (released)")
        .group("addressing")
        .unsized()
        .ratio("pool-warm/device-malloc", {Part::allocation, Part::allocation}, host_margin)
        .ratio("pool-released/device-malloc", {Part::allocation, Part::allocation}, host_margin)
        .ratio("host-pool-warm/pool-warm", {Part::allocation, Part::allocation}, host_margin)
        // It pins, which varies twofold on an unchanged virtual machine.
        .ratio("host-pool-released/device-malloc", {Part::allocation, Part::allocation},
               limits_only);

}  // namespace
}  // namespace umgate
