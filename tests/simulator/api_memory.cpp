// The runtime's calls that allocate, register, release and classify memory.

#include <cuda.h>

#include <string_view>

#include "capacity.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "runtime.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

using namespace umgate::simulator;

namespace {

constexpr std::size_t host_capacity = mebibyte << 18U;
constexpr double allocation_seconds = 60e-6;
constexpr double pin_rate = 3e9;
constexpr double unpin_rate = 8e9;

void spend_pinning(std::size_t bytes, double rate) {
  spend((allocation_seconds + static_cast<double>(bytes) / rate) * faults().slow_pinning);
}

template <typename Setup>
cudaError_t hand_out(void** pointer, Kind kind, std::size_t bytes, std::size_t room, Setup setup) {
  if (pointer == nullptr) return cudaErrorInvalidValue;
  forbid_while_held("an allocation");
  *pointer = nullptr;
  if (bytes == 0) return cudaSuccess;
  const auto allocation = bytes <= room ? allocate(kind, bytes, current_device()) : nullptr;
  if (!allocation) return cudaErrorMemoryAllocation;
  setup(*allocation);
  meter(whole(allocation));
  *pointer = allocation->address;
  return cudaSuccess;
}

cudaError_t take_back(Allocation& allocation) {
  forbid_while_held("a release of memory");
  const cudaError_t status = finish_everything();
  if (allocation.kind == Kind::device) return_memory(allocation.device, allocation.bytes);
  if (allocation.kind == Kind::managed) {
    for (std::size_t i = 0; i < allocation.chunks.size(); ++i) set_copies(allocation, i, 0);
  }
  if (allocation.kind == Kind::pinned || allocation.kind == Kind::registered) {
    spend_pinning(allocation.bytes, unpin_rate);
  } else {
    spend(allocation_seconds);
  }
  if (allocation.kind == Kind::pinned && faults().pin_leak) {
    [[maybe_unused]] const std::byte* const leaked = allocation.backing_mapping.release();
  }
  if (allocation.kind == Kind::pinned && faults().pins_kept) kept_pins() += allocation.bytes;
  release(allocation);
  return status;
}

cudaMemoryType type_of(const Span& span) {
  if (!span.owner) return cudaMemoryTypeUnregistered;
  if (span.is(Kind::device)) return cudaMemoryTypeDevice;
  return span.is(Kind::managed) ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
}

double query_seconds(cudaMemoryType type) {
  if (type == cudaMemoryTypeUnregistered) return 220e-9 * faults().slow_pointer_query;
  if (type == cudaMemoryTypeHost) return 130e-9 * faults().slow_pointer_query;
  return type == cudaMemoryTypeManaged ? 120e-9 : 100e-9;
}

// The driver's singular query, for the type alone. It fails on memory that CUDA does not know.
CUresult pointer_attribute(void* data, CUpointer_attribute which, CUdeviceptr pointer) {
  const Lock lock;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's calls take addresses as numbers.
  const cudaMemoryType type = type_of(span_of(reinterpret_cast<const void*>(pointer), 1));
  const bool known = type != cudaMemoryTypeUnregistered;
  spend(known ? 39e-9 : 580e-9 * faults().slow_pointer_query);
  if (!known || which != CU_POINTER_ATTRIBUTE_MEMORY_TYPE) return CUDA_ERROR_INVALID_VALUE;
  *static_cast<unsigned*>(data) =
      type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  return CUDA_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are not snake_case.
extern "C" {

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
  return api(Needs::context, [&] {
    const int device = current_device();
    return hand_out(pointer, Kind::device, bytes, claimable_memory(device),
                    [&](Allocation&) { spend(allocation_seconds + claim_memory(device, bytes)); });
  });
}

cudaError_t cudaMallocManaged(void** pointer, std::size_t bytes, unsigned flags) {
  trace::call("cudaMallocManaged");
  return api(Needs::context, [&] {
    if (machine().paradigm == Paradigm::none || faults().managed_refused) {
      return cudaErrorNotSupported;
    }
    if (bytes == 0 || (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)) {
      return cudaErrorInvalidValue;
    }
    const std::size_t room =
        machine().concurrent() ? host_capacity : claimable_memory(current_device());
    return hand_out(pointer, Kind::managed, bytes, room, [&](Allocation& allocation) {
      allocation.attachment = allocation.default_attachment = flags;
      spend(allocation_seconds);
    });
  });
}

cudaError_t cudaHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
  return api(Needs::context, [&] {
    constexpr unsigned known =
        cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    if ((flags & ~known) != 0) return cudaErrorInvalidValue;
    return hand_out(pointer, Kind::pinned, bytes, host_capacity, [&](Allocation& allocation) {
      allocation.write_combined = (flags & cudaHostAllocWriteCombined) != 0;
      allocation.portable = (flags & cudaHostAllocPortable) != 0;
      spend_pinning(bytes, pin_rate);
    });
  });
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
  return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

cudaError_t cudaHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
  return api(Needs::context, [&] {
    constexpr unsigned known =
        cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly;
    const Span span = span_of(pointer, bytes);
    if (bytes == 0 || (flags & ~known) != 0 || !is_mapped(span)) return cudaErrorInvalidValue;
    if (span.is(Kind::device) || span.is(Kind::managed)) return cudaErrorInvalidValue;
    if (overlaps_allocation(pointer, bytes)) return cudaErrorHostMemoryAlreadyRegistered;
    if (faults().register_fails) return cudaErrorMemoryAllocation;
    forbid_while_held("a registration");
    allocate(Kind::registered, bytes, current_device(), pointer);
    spend_pinning(bytes, pin_rate);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* pointer) {
  return api(Needs::context, [&] {
    if (pointer == nullptr) return cudaSuccess;
    auto allocation = allocation_at(pointer, Kind::device);
    if (!allocation) allocation = allocation_at(pointer, Kind::managed);
    return allocation ? take_back(*allocation) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return api(Needs::context, [&] {
    if (pointer == nullptr) return cudaSuccess;
    const auto allocation = allocation_at(pointer, Kind::pinned);
    return allocation ? take_back(*allocation) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return api(Needs::context, [&] {
    const auto allocation = allocation_at(pointer, Kind::registered);
    return allocation ? take_back(*allocation) : cudaErrorHostMemoryNotRegistered;
  });
}

cudaError_t cudaHostGetDevicePointer(void** device_pointer, void* host_pointer, unsigned flags) {
  return api(Needs::context, [&] {
    const bool pinned = type_of(span_of(host_pointer, 1)) == cudaMemoryTypeHost;
    if (device_pointer == nullptr || flags != 0 || !pinned) return cudaErrorInvalidValue;
    *device_pointer = host_pointer;
    return cudaSuccess;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api(Needs::context, [&] {
    if (attributes == nullptr) return cudaErrorInvalidValue;
    const Span span = span_of(pointer, 1);
    *attributes = {};
    attributes->type = type_of(span);
    attributes->device = span.owner ? span.owner->device : cudaInvalidDeviceId;
    attributes->devicePointer = span.owner ? span.address : nullptr;
    attributes->hostPointer = span.is(Kind::device) ? nullptr : span.address;
    spend(query_seconds(attributes->type));
    return cudaSuccess;
  });
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** entry, unsigned /*version*/,
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** entry,
#endif
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* result) {
  return api(Needs::driver, [&] {
    const bool found = std::string_view(name) == "cuPointerGetAttribute";
    *entry = found ? reinterpret_cast<void*>(pointer_attribute) : nullptr;
    if (result != nullptr)
      *result = found ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
    return cudaSuccess;
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
