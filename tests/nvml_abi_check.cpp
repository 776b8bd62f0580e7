// Compiles only if nvml_abi.hpp agrees with NVIDIA's nvml.h. The simulator shares nvml_abi.hpp, so
// no test that runs on it could see a wrong layout.

#include <nvml.h>

#include <cstddef>
#include <type_traits>

#include "cuda/nvml_abi.hpp"

namespace {

using namespace umgate::nvml_abi;

// Whether values of the two types are passed alike. An enum matches an integer of its size, and a
// pointer matches one to a type that matches.
template <typename Ours, typename Theirs>
constexpr bool alike() {
  if constexpr (std::is_same_v<Ours, Handle>) {
    return std::is_same_v<Theirs, nvmlDevice_t>;
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    return alike<std::remove_pointer_t<Ours>, std::remove_pointer_t<Theirs>>();
  } else {
    return sizeof(Ours) == sizeof(Theirs) && std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
           std::is_class_v<Ours> == std::is_class_v<Theirs>;
  }
}

template <typename Ours, typename Theirs>
constexpr bool same_call = false;

template <typename... Ours, typename... Theirs>
constexpr bool same_call<Status (*)(Ours...), nvmlReturn_t(Theirs...)> = (alike<Ours, Theirs>() &&
                                                                          ...);

static_assert(same_call<Lifecycle, decltype(nvmlInit_v2)>);
static_assert(same_call<Lifecycle, decltype(nvmlShutdown)>);
static_assert(same_call<DriverVersion, decltype(nvmlSystemGetDriverVersion)>);
static_assert(same_call<VbiosVersion, decltype(nvmlDeviceGetVbiosVersion)>);
static_assert(same_call<HandleByPciAddress, decltype(nvmlDeviceGetHandleByPciBusId_v2)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetCurrPcieLinkGeneration)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetMaxPcieLinkGeneration)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetCurrPcieLinkWidth)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetMaxPcieLinkWidth)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetPersistenceMode)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetVirtualizationMode)>);
static_assert(same_call<Number, decltype(nvmlDeviceGetEnforcedPowerLimit)>);
static_assert(same_call<MaxClock, decltype(nvmlDeviceGetMaxClockInfo)>);
static_assert(same_call<Confidential, decltype(nvmlSystemGetConfComputeState)>);
static_assert(same_call<Mode, decltype(nvmlDeviceGetMigMode)>);
static_assert(same_call<Mode, decltype(nvmlDeviceGetEccMode)>);
static_assert(same_call<ClockReasons, decltype(nvmlDeviceGetCurrentClocksEventReasons)>);
static_assert(same_call<Processes, decltype(nvmlDeviceGetComputeRunningProcesses_v3)>);
static_assert(same_call<Processes, decltype(nvmlDeviceGetGraphicsRunningProcesses_v3)>);
static_assert(same_call<UtilizationRates, decltype(nvmlDeviceGetUtilizationRates)>);
static_assert(same_call<ProcessSamples, decltype(nvmlDeviceGetProcessUtilization)>);

// The sizes of the structures are checked with the calls that take them.
using TheirSample = nvmlProcessUtilizationSample_t;
static_assert(offsetof(Process, pid) == offsetof(nvmlProcessInfo_t, pid));
static_assert(offsetof(Utilization, gpu) == offsetof(nvmlUtilization_t, gpu));
static_assert(offsetof(ProcessSample, pid) == offsetof(TheirSample, pid));
static_assert(offsetof(ProcessSample, multiprocessors) == offsetof(TheirSample, smUtil));
static_assert(offsetof(ProcessSample, memory) == offsetof(TheirSample, memUtil));
static_assert(offsetof(ProcessSample, encoder) == offsetof(TheirSample, encUtil));
static_assert(offsetof(ProcessSample, decoder) == offsetof(TheirSample, decUtil));
static_assert(offsetof(ConfidentialState, enabled) ==
              offsetof(nvmlConfComputeSystemState_t, ccFeature));

static_assert(alike<Status, nvmlReturn_t>());
static_assert(success == NVML_SUCCESS && not_supported == NVML_ERROR_NOT_SUPPORTED);
static_assert(not_found == NVML_ERROR_NOT_FOUND && unknown_error == NVML_ERROR_UNKNOWN);
static_assert(insufficient_size == NVML_ERROR_INSUFFICIENT_SIZE);
static_assert(idle == nvmlClocksEventReasonGpuIdle && power_cap == nvmlClocksEventReasonSwPowerCap);
static_assert(hardware_slowdown == nvmlClocksThrottleReasonHwSlowdown);
static_assert(software_thermal == nvmlClocksEventReasonSwThermalSlowdown);
static_assert(hardware_thermal == nvmlClocksThrottleReasonHwThermalSlowdown);
static_assert(power_brake == nvmlClocksThrottleReasonHwPowerBrakeSlowdown);
static_assert(vgpu_guest == NVML_GPU_VIRTUALIZATION_MODE_VGPU);
static_assert(sm_clock == NVML_CLOCK_SM && memory_clock == NVML_CLOCK_MEM);

}  // namespace
