#pragma once

// The part of NVML's binary interface that umgate uses. Several CUDA distributions lack nvml.h, and
// the library is optional at run time, so neither is a build dependency. tests/nvml_abi_check.cpp
// compares this file with NVIDIA's header where that is installed.

#include <cstdint>

namespace umgate::nvml_abi {

using Status = int;
inline constexpr Status success = 0;
inline constexpr Status not_supported = 3;
inline constexpr Status not_found = 6;
inline constexpr Status insufficient_size = 7;
inline constexpr Status unknown_error = 999;

struct DeviceRecord;
using Handle = DeviceRecord*;

struct Process {
  unsigned pid;
  std::uint64_t used_memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

/// The percentages of the last sampling period in which the GPU and its memory were busy.
struct Utilization {
  unsigned gpu;
  unsigned memory;
};

/// One process's share of a sampling period, in percent.
struct ProcessSample {
  unsigned pid;
  std::uint64_t microseconds;
  unsigned multiprocessors;
  unsigned memory;
  unsigned encoder;
  unsigned decoder;
};

struct ConfidentialState {
  unsigned environment;
  unsigned enabled;
  unsigned developer_mode;
};

// Reasons for which the clocks are held down.
inline constexpr std::uint64_t idle = 0x1;
inline constexpr std::uint64_t power_cap = 0x4;
inline constexpr std::uint64_t hardware_slowdown = 0x8;
inline constexpr std::uint64_t software_thermal = 0x20;
inline constexpr std::uint64_t hardware_thermal = 0x40;
inline constexpr std::uint64_t power_brake = 0x80;

/// The virtualization mode of a guest with a vGPU. 0 is bare metal and 1 is pass-through.
inline constexpr unsigned vgpu_guest = 2;

inline constexpr unsigned sm_clock = 1;
inline constexpr unsigned memory_clock = 2;

/// nvmlInit_v2, nvmlShutdown
using Lifecycle = Status (*)();
/// nvmlSystemGetDriverVersion
using DriverVersion = Status (*)(char* text, unsigned length);
/// nvmlDeviceGetVbiosVersion
using VbiosVersion = Status (*)(Handle device, char* text, unsigned length);
/// nvmlDeviceGetHandleByPciBusId_v2
using HandleByPciAddress = Status (*)(const char* address, Handle* device);
/// nvmlDeviceGet{Curr,Max}PcieLink{Generation,Width}, nvmlDeviceGetPersistenceMode,
/// nvmlDeviceGetVirtualizationMode, nvmlDeviceGetEnforcedPowerLimit
using Number = Status (*)(Handle device, unsigned* value);
/// nvmlDeviceGetMaxClockInfo
using MaxClock = Status (*)(Handle device, unsigned clock, unsigned* megahertz);
/// nvmlSystemGetConfComputeState
using Confidential = Status (*)(ConfidentialState* state);
/// nvmlDeviceGetMigMode, nvmlDeviceGetEccMode
using Mode = Status (*)(Handle device, unsigned* current, unsigned* pending);
/// nvmlDeviceGetCurrentClocksEventReasons
using ClockReasons = Status (*)(Handle device, std::uint64_t* reasons);
/// nvmlDeviceGet{Compute,Graphics}RunningProcesses_v3
using Processes = Status (*)(Handle device, unsigned* count, Process* processes);
/// nvmlDeviceGetUtilizationRates
using UtilizationRates = Status (*)(Handle device, Utilization* rates);
/// nvmlDeviceGetProcessUtilization
using ProcessSamples = Status (*)(Handle device, ProcessSample* samples, unsigned* count,
                                  std::uint64_t since_microseconds);

}  // namespace umgate::nvml_abi
