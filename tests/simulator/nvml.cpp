// The functions of NVML that nvml_abi.hpp names.

#include <strings.h>
#include <unistd.h>

#include <cstring>
#include <string_view>

#include "cuda/nvml_abi.hpp"
#include "cuda/platform.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "other_processes.hpp"
#include "runtime.hpp"
#include "timing.hpp"

struct umgate::nvml_abi::DeviceRecord {
  int cuda_ordinal;
};

namespace umgate::simulator {
namespace {

using namespace nvml_abi;

constexpr Status uninitialized = 1;
constexpr Status invalid_argument = 2;
constexpr Status version_mismatch = 18;
constexpr unsigned card_width = 16;

DeviceRecord records[most_gpus] = {{0}, {1}, {2}};
int users = 0;

template <typename Body>
Status checked(bool arguments_valid, Body body) {
  const Lock lock;
  if (users == 0) return uninitialized;
  return arguments_valid ? body() : invalid_argument;
}

Status init() {
  const Lock lock;
  const cudaError_t status = machine().init_status;
  if (status == cudaErrorSystemDriverMismatch || status == cudaErrorNoDevice) {
    return version_mismatch;
  }
  ++users;
  return success;
}

Status shut_down() {
  return checked(true, [] {
    --users;
    return success;
  });
}

Status driver_version(char* text, unsigned length) {
  return checked(text != nullptr, [&] {
    const std::string& release = machine().driver_release;
    if (length <= release.size()) return insufficient_size;
    std::memcpy(text, release.c_str(), release.size() + 1);
    return success;
  });
}

Status handle_by_address(const char* address, Handle* device) {
  return checked(address != nullptr && device != nullptr, [&] {
    // NVML's own spelling has a domain of eight digits.
    const char* short_form = std::strncmp(address, "00000000:", 9) == 0 ? address + 4 : address;
    for (int ordinal = 0; machine().nvml_finds_gpu && ordinal < machine().gpus; ++ordinal) {
      if (strcasecmp(short_form, pci_address_of(ordinal).c_str()) != 0) continue;
      *device = &records[ordinal];
      return success;
    }
    return not_found;
  });
}

using Reading = std::optional<unsigned>;

Reading on_pcie(unsigned value) {
  return machine().link_generation != 0 ? Reading(value) : std::nullopt;
}

Reading current_generation(int device) {
  return on_pcie(link_awake(device) && !faults().link_gen1 ? machine().link_generation : 1);
}
Reading best_generation(int) { return on_pcie(machine().link_generation); }
Reading current_width(int) { return on_pcie(machine().link_width); }
Reading best_width(int) { return on_pcie(card_width); }
Reading power_limit(int) { return 70'000; }
Reading persistence(int) { return machine().kernel_module ? Reading(1) : std::nullopt; }
Reading virtualization(int) { return machine().vgpu ? vgpu_guest : 0; }

template <Reading (*read)(int)>
Status number(Handle device, unsigned* value) {
  return checked(device != nullptr && value != nullptr, [&] {
    const Reading reading = read(device->cuda_ordinal);
    if (reading) *value = *reading;
    return reading ? success : not_supported;
  });
}

Status mig_mode(Handle device, unsigned* current, unsigned* pending) {
  return checked(device != nullptr && current != nullptr && pending != nullptr, [&] {
    if (!machine().has_mig) return not_supported;
    *current = *pending = 0;
    return success;
  });
}

Status clock_reasons(Handle device, std::uint64_t* reasons) {
  return checked(device != nullptr && reasons != nullptr, [&] {
    static unsigned asked = 0;
    const bool slowed = faults().hardware_slowdown || (faults().clock_change && ++asked == 1);
    *reasons = (slowed ? hardware_slowdown : 0) |
               (context(device->cuda_ordinal).exists ? 0 : idle) |
               (faults().throttle ? software_thermal : 0) | (faults().power_cap ? power_cap : 0);
    return success;
  });
}

Status ecc_mode(Handle device, unsigned* current, unsigned* pending) {
  return checked(device != nullptr && current != nullptr && pending != nullptr, [&] {
    if (machine().desktop) return not_supported;
    *current = *pending = 1;
    return success;
  });
}

Status vbios_version(Handle device, char* text, unsigned length) {
  return checked(device != nullptr && text != nullptr, [&] {
    const std::string version = "90.04.00.00.01";
    if (length <= version.size()) return insufficient_size;
    std::memcpy(text, version.c_str(), version.size() + 1);
    return success;
  });
}

Status max_clock(Handle device, unsigned clock, unsigned* megahertz) {
  return checked(device != nullptr && megahertz != nullptr, [&] {
    *megahertz =
        clock == memory_clock ? static_cast<unsigned>(machine().memory_clock_khz / 1000) : 1590;
    return success;
  });
}

// A container is shown the host's id for this process, not the one that it knows itself by.
std::vector<OtherProcess> all_processes(Handle device) {
  auto all = other_processes(device->cuda_ordinal);
  if (!context(device->cuda_ordinal).exists) return all;
  const unsigned pid = faults().container ? 4'194'309 : static_cast<unsigned>(getpid());
  all.push_back({pid, "umgate", true, false, link_awake(device->cuda_ordinal) ? 60U : 0U});
  return all;
}

// Copies `found` out as NVML does: where there is too little room, only the count is set.
template <typename Item>
Status hand_over(const std::vector<Item>& found, unsigned* count, Item* list) {
  const unsigned room = list != nullptr ? *count : 0;
  *count = static_cast<unsigned>(found.size());
  if (room < found.size()) return insufficient_size;
  std::copy(found.begin(), found.end(), list);
  return success;
}

template <bool OtherProcess::*kind>
Status processes(Handle device, unsigned* count, Process* list) {
  return checked(device != nullptr && count != nullptr, [&] {
    std::vector<Process> found;
    for (const OtherProcess& process : all_processes(device)) {
      if (process.*kind) found.push_back({process.pid, 128 * mebibyte, ~0U, ~0U});
    }
    return hand_over(found, count, list);
  });
}

Status utilization(Handle device, Utilization* rates) {
  return checked(device != nullptr && rates != nullptr, [&] {
    if (faults().no_loads) return not_supported;
    *rates = {};
    for (const OtherProcess& process : all_processes(device)) {
      rates->gpu = std::min(rates->gpu + process.load, 100U);
    }
    return success;
  });
}

Status process_samples(Handle device, ProcessSample* list, unsigned* count, std::uint64_t since) {
  return checked(device != nullptr && count != nullptr, [&] {
    if (faults().no_loads || faults().no_process_loads) return not_supported;
    std::vector<ProcessSample> found;
    for (const OtherProcess& process : all_processes(device)) {
      if (process.load > 0) found.push_back({process.pid, since + 1, process.load, 0, 0, 0});
    }
    return found.empty() ? not_found : hand_over(found, count, list);
  });
}

Status confidential_state(ConfidentialState* state) {
  return checked(state != nullptr, [&] {
    *state = {0, faults().confidential ? 1U : 0U, 0};
    return success;
  });
}

// Naming the type checks each function against the interface that umgate will call it through.
template <typename Function>
void* symbol(Function function) {
  return reinterpret_cast<void*>(function);
}

void* look_up(std::string_view name) {
  const std::pair<std::string_view, void*> symbols[] = {
      {"nvmlInit_v2", symbol<Lifecycle>(init)},
      {"nvmlShutdown", symbol<Lifecycle>(shut_down)},
      {"nvmlSystemGetDriverVersion", symbol<DriverVersion>(driver_version)},
      {"nvmlDeviceGetHandleByPciBusId_v2", symbol<HandleByPciAddress>(handle_by_address)},
      {"nvmlDeviceGetCurrPcieLinkGeneration", symbol<Number>(number<current_generation>)},
      {"nvmlDeviceGetMaxPcieLinkGeneration", symbol<Number>(number<best_generation>)},
      {"nvmlDeviceGetCurrPcieLinkWidth", symbol<Number>(number<current_width>)},
      {"nvmlDeviceGetMaxPcieLinkWidth", symbol<Number>(number<best_width>)},
      {"nvmlDeviceGetPersistenceMode", symbol<Number>(number<persistence>)},
      {"nvmlDeviceGetVirtualizationMode", symbol<Number>(number<virtualization>)},
      {"nvmlSystemGetConfComputeState", symbol<Confidential>(confidential_state)},
      {"nvmlDeviceGetMigMode", symbol<Mode>(mig_mode)},
      {"nvmlDeviceGetEccMode", symbol<Mode>(ecc_mode)},
      {"nvmlDeviceGetVbiosVersion", symbol<VbiosVersion>(vbios_version)},
      {"nvmlDeviceGetMaxClockInfo", symbol<MaxClock>(max_clock)},
      {"nvmlDeviceGetEnforcedPowerLimit", symbol<Number>(number<power_limit>)},
      {"nvmlDeviceGetUtilizationRates", symbol<UtilizationRates>(utilization)},
      {"nvmlDeviceGetProcessUtilization", symbol<ProcessSamples>(process_samples)},
      {"nvmlDeviceGetCurrentClocksEventReasons", symbol<ClockReasons>(clock_reasons)},
      {"nvmlDeviceGetComputeRunningProcesses_v3",
       symbol<Processes>(processes<&OtherProcess::computes>)},
      {"nvmlDeviceGetGraphicsRunningProcesses_v3",
       symbol<Processes>(processes<&OtherProcess::draws>)},
  };
  for (const auto& [known, function] : symbols) {
    if (known == name) return function;
  }
  return nullptr;
}

}  // namespace
}  // namespace umgate::simulator

void* umgate::platform::nvml_symbol(const char* name) {
  using namespace simulator;
  return machine().driver_cuda_version == 0 || faults().no_nvml ? nullptr : look_up(name);
}
