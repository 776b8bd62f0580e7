// The runtime's calls about devices and versions.

#include <cctype>
#include <cstring>
#include <optional>
#include <utility>

#include "capacity.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "runtime.hpp"

using namespace umgate::simulator;

namespace {

std::optional<int> attribute_of(cudaDeviceAttr attribute) {
  const Machine& m = machine();
  switch (attribute) {
    case cudaDevAttrManagedMemory:
      return m.paradigm != Paradigm::none;
    case cudaDevAttrConcurrentManagedAccess:
      return m.concurrent();
    case cudaDevAttrPageableMemoryAccess:
      return pageable_access();
    case cudaDevAttrPageableMemoryAccessUsesHostPageTables:
      return m.paradigm == Paradigm::ats;
    case cudaDevAttrDirectManagedMemAccessFromHost:
      return m.paradigm == Paradigm::ats && !m.integrated;
    case cudaDevAttrIntegrated:
      return m.integrated;
#if CUDART_VERSION >= 13000
    case cudaDevAttrHostMemoryPoolsSupported:
#endif
    case cudaDevAttrMemoryPoolsSupported:
      return !m.vgpu;
    case cudaDevAttrAsyncEngineCount:
      return 3;
    case cudaDevAttrL2CacheSize:
      return m.l2_bytes;
    case cudaDevAttrMemoryClockRate:
      return m.memory_clock_khz;
    case cudaDevAttrGlobalMemoryBusWidth:
      return m.bus_bits;
    case cudaDevAttrMultiProcessorCount:
      return m.multiprocessors;
    case cudaDevAttrComputeCapabilityMajor:
      return m.major;
    case cudaDevAttrComputeCapabilityMinor:
      return m.minor;
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrHostRegisterReadOnlySupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrUnifiedAddressing:
      return 1;
    default:
      return std::nullopt;
  }
}

template <typename Value>
cudaError_t answer(Value* out, Value value) {
  if (out == nullptr) return cudaErrorInvalidValue;
  *out = value;
  return cudaSuccess;
}

bool is_peer(int device) { return machine().has_gpu(device) && device != current_device(); }

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are not snake_case.
extern "C" {

cudaError_t cudaDriverGetVersion(int* version) {
  return record(answer(version, machine().driver_cuda_version));
}

cudaError_t cudaRuntimeGetVersion(int* version) { return record(answer(version, CUDART_VERSION)); }

cudaError_t cudaGetDeviceCount(int* count) {
  return api(Needs::driver, [&] { return answer(count, machine().gpus); });
}

cudaError_t cudaGetDevice(int* device) {
  return api(Needs::driver, [&] { return answer(device, current_device()); });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api(Needs::driver, [&] {
    if (!machine().has_gpu(device)) return cudaErrorInvalidDevice;
    cudaDeviceProp result{};
    const std::string name = is_display_card(device) ? "Quadro K620" : machine().gpu_name;
    name.copy(result.name, sizeof result.name - 1);
    std::memcpy(result.uuid.bytes, uuid_of(device).data(), sizeof result.uuid.bytes);
    result.totalGlobalMem = machine().memory;
    result.major = machine().major;
    result.minor = machine().minor;
    result.multiProcessorCount = machine().multiprocessors;
    result.l2CacheSize = machine().l2_bytes;
    return answer(properties, result);
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api(Needs::driver, [&] {
    if (!machine().has_gpu(device)) return cudaErrorInvalidDevice;
    const std::optional<int> known = attribute_of(attribute);
    return known ? answer(value, *known) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return api(Needs::driver, [&] {
    if (!machine().has_gpu(device)) return cudaErrorInvalidDevice;
    const std::string address = pci_address_of(device);
    if (text == nullptr || length <= static_cast<int>(address.size())) return cudaErrorInvalidValue;
    // CUDA spells it in upper case, which sysfs does not know.
    for (const char letter : address) *text++ = static_cast<char>(std::toupper(letter));
    *text = '\0';
    return cudaSuccess;
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return api(Needs::context, [&] {
    // An integrated GPU reports the kernel's MemFree, which counts the page cache as used.
    const bool cache_is_full = machine().integrated && faults().page_cache;
    answer(free, cache_is_full ? 8 * mebibyte : free_memory(current_device()));
    answer(total, machine().memory);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int device, int peer) {
  return api(Needs::driver, [&] {
    if (!machine().has_gpu(device) || !machine().has_gpu(peer)) return cudaErrorInvalidDevice;
    const bool alike = !is_display_card(device) && !is_display_card(peer);
    return answer(can_access, device != peer && alike ? 1 : 0);
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) {
  return api(Needs::context, [&] {
    if (!is_peer(peer)) return cudaErrorInvalidDevice;
    if (flags != 0) return cudaErrorInvalidValue;
    const bool was_enabled = std::exchange(context(current_device()).peer_access, true);
    return was_enabled ? cudaErrorPeerAccessAlreadyEnabled : cudaSuccess;
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return api(Needs::context, [&] {
    if (!is_peer(peer)) return cudaErrorInvalidDevice;
    const bool was_enabled = std::exchange(context(current_device()).peer_access, false);
    return was_enabled ? cudaSuccess : cudaErrorPeerAccessNotEnabled;
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
