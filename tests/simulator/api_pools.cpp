// The runtime's stream-ordered allocator. A pool is modelled by how many bytes it has reserved,
// which decides whether an allocation must go to the operating system.

#include <list>
#include <map>

#include "capacity.hpp"
#include "diagnostics.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "runtime.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

using namespace umgate::simulator;

namespace {

constexpr double reuse_seconds = 0.5e-6;
constexpr double growth_seconds = 300e-6;
constexpr double host_growth_seconds = 10e-3;
constexpr std::uint64_t growth_step = 32 * mebibyte;

struct MemoryPool {
  int device = 0;
  bool is_default = false;
  bool on_host = false;
  std::uint64_t threshold = 0;
  std::uint64_t reserved = 0;
  std::uint64_t used = 0;
  Ticket last_free{};

  void trim_to(std::uint64_t bytes) { reserved = std::min(reserved, std::max(used, bytes)); }

  // A pool gives up what it holds beyond its threshold when the host synchronizes.
  void notice_synchronization() {
    if (!last_free || !was_synchronized(last_free)) return;
    trim_to(faults().pool_uncached ? 0 : threshold);
    last_free = nullptr;
  }
};

struct MemoryPools {
  std::list<MemoryPool> all;
  std::map<const void*, MemoryPool*> lenders;
};

MemoryPool* find_pool(cudaMemPool_t handle) {
  for (MemoryPool& pool : lasting<MemoryPools>().all) {
    if (static_cast<void*>(&pool) != handle) continue;
    pool.notice_synchronization();
    return &pool;
  }
  return nullptr;
}

cudaMemPool_t handle_of(MemoryPool& pool) { return reinterpret_cast<cudaMemPool_t>(&pool); }

cudaMemPool_t default_pool(int device) {
  auto& all = lasting<MemoryPools>().all;
  for (MemoryPool& pool : all) {
    if (pool.is_default && pool.device == device) return handle_of(pool);
  }
  return handle_of(all.emplace_back(MemoryPool{.device = device, .is_default = true}));
}

template <typename Body>
cudaError_t with_pool(cudaMemPool_t handle, Body body) {
  return api(Needs::context, [&] {
    if (machine().vgpu) return cudaErrorNotSupported;
    MemoryPool* pool = find_pool(handle);
    return pool != nullptr ? body(*pool) : cudaErrorInvalidValue;
  });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are not snake_case.
extern "C" {

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return api(Needs::context, [&] {
    if (pool == nullptr || properties == nullptr) return cudaErrorInvalidValue;
    // Pools of managed memory are not simulated, but the managed limit's tests must see the call.
    if (properties->allocType != cudaMemAllocationTypePinned) {
      trace::call("cudaMemPoolCreate-managed");
      return cudaErrorNotSupported;
    }
    const cudaMemLocation where = properties->location;
    const bool on_host = where.type == cudaMemLocationTypeHost;
    if (machine().vgpu || (!on_host && where.type != cudaMemLocationTypeDevice))
      return cudaErrorNotSupported;
    const int device = on_host ? current_device() : where.id;
    if (!machine().has_gpu(device)) return cudaErrorInvalidValue;
    *pool = handle_of(
        lasting<MemoryPools>().all.emplace_back(MemoryPool{.device = device, .on_host = on_host}));
    return cudaSuccess;
  });
}

// The record stays, because blocks that are still out may be freed afterwards.
cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle) {
  return with_pool(handle, [](MemoryPool& pool) {
    if (pool.is_default) return cudaErrorInvalidValue;
    pool.trim_to(0);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return api(Needs::context, [&] {
    if (!machine().has_gpu(device)) return cudaErrorInvalidDevice;
    *pool = default_pool(device);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr which, void* value) {
  return with_pool(handle, [&](MemoryPool& pool) {
    if (which != cudaMemPoolAttrReleaseThreshold) return cudaErrorInvalidValue;
    pool.threshold = *static_cast<std::uint64_t*>(value);
    return cudaSuccess;
  });
}

// Every GPU can reach a simulated pool's pinned memory anyway.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc* access,
                                 std::size_t count) {
  return with_pool(handle, [&](MemoryPool& /*pool*/) {
    const bool valid = access != nullptr && count == 1 && machine().has_gpu(access->location.id);
    return valid ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr which, void* value) {
  return with_pool(handle, [&](MemoryPool& pool) {
    const std::map<cudaMemPoolAttr, std::uint64_t> known = {
        {cudaMemPoolAttrReleaseThreshold, pool.threshold},
        {cudaMemPoolAttrReservedMemCurrent, pool.reserved},
        {cudaMemPoolAttrUsedMemCurrent, pool.used}};
    if (!known.contains(which)) return cudaErrorInvalidValue;
    *static_cast<std::uint64_t*>(value) = known.at(which);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, std::size_t bytes) {
  return with_pool(handle, [&](MemoryPool& pool) {
    if (!faults().pool_hoards) pool.trim_to(bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, std::size_t bytes, cudaMemPool_t handle,
                                    cudaStream_t stream) {
  return with_pool(handle, [&](MemoryPool& pool) {
    if (find_stream(stream) == nullptr) return cudaErrorInvalidResourceHandle;
    *pointer = nullptr;
    if (bytes == 0) return cudaSuccess;
    if (pool.on_host && faults().host_pool_fails) return cudaErrorInvalidValue;
    const auto block =
        bytes <= claimable_memory(pool.device)
            ? allocate(pool.on_host ? Kind::pinned : Kind::device, bytes, pool.device)
            : nullptr;
    if (!block) return cudaErrorMemoryAllocation;
    spend(reuse_seconds + (pool.on_host ? 0 : claim_memory(pool.device, bytes)));
    pool.used += bytes;
    if (pool.used > pool.reserved) {
      spend(pool.on_host ? host_growth_seconds * faults().slow_pinning
                         : growth_seconds * faults().slow_pool_growth);
      pool.reserved = (pool.used + growth_step - 1) / growth_step * growth_step;
    }
    lasting<MemoryPools>().lenders[block->address] = &pool;
    *pointer = block->address;
    return cudaSuccess;
  });
}

cudaError_t cudaMallocAsync(void** pointer, std::size_t bytes, cudaStream_t stream) {
  const Lock lock;
  return cudaMallocFromPoolAsync(pointer, bytes, default_pool(current_device()), stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return api(Needs::context, [&] {
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return cudaErrorInvalidResourceHandle;
    if (pointer == nullptr) return cudaSuccess;
    const bool lent = lasting<MemoryPools>().lenders.contains(pointer);
    const auto block = lent ? span_of(pointer, 1).owner : allocation_at(pointer, Kind::device);
    if (!block) return cudaErrorInvalidValue;
    spend(reuse_seconds);
    const Ticket ticket = enqueue(*stream, {.run = [block] {
      if (block->kind == Kind::device) return_memory(block->device, block->bytes);
      release(*block);
      return 0.0;
    }});
    if (const auto lender = lasting<MemoryPools>().lenders.extract(pointer)) {
      lender.mapped()->used -= block->bytes;
      lender.mapped()->last_free = ticket;
    }
    return cudaSuccess;
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
