#include "cuda/monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "cuda/platform.hpp"

namespace umgate {
namespace {

using namespace nvml_abi;

// Far more processes, or samples of them, than a GPU has.
constexpr unsigned most_listed = 1024;

template <typename Function, typename... Args>
Status call(const char* name, Args... args) {
  const auto function = reinterpret_cast<Function>(platform::nvml_symbol(name));
  return function == nullptr ? not_supported : function(args...);
}

std::optional<Monitor::Link> link_from(std::optional<unsigned> generation,
                                       std::optional<unsigned> width) {
  if (generation.value_or(0) == 0 || width.value_or(0) == 0) return std::nullopt;
  return Monitor::Link{*generation, *width};
}

}  // namespace

Monitor::Monitor(const std::string& pci_address)
    : pci_address_(pci_address), started_(call<Lifecycle>("nvmlInit_v2") == success) {
  // By address, since NVML and CUDA number the GPUs differently.
  if (!started_ || call<HandleByPciAddress>("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(),
                                            &device_) != success) {
    device_ = nullptr;
  }
}

Monitor::~Monitor() {
  if (started_) call<Lifecycle>("nvmlShutdown");
}

std::optional<unsigned> Monitor::number(const char* function) const {
  unsigned value = 0;
  if (device_ == nullptr || call<Number>(function, device_, &value) != success) return std::nullopt;
  return value;
}

std::optional<bool> Monitor::mode(const char* function) const {
  unsigned current = 0;
  unsigned pending = 0;
  if (device_ == nullptr || call<Mode>(function, device_, &current, &pending) != success) {
    return std::nullopt;
  }
  return current != 0;
}

Facts Monitor::settings() const {
  Facts facts;
  for (const char* key :
       {fact::vbios, fact::ecc, fact::sm_clock, fact::memory_clock, fact::power_limit}) {
    facts[key] = unknown;
  }
  if (device_ == nullptr) return facts;
  std::array<char, 64> vbios{};
  if (call<VbiosVersion>("nvmlDeviceGetVbiosVersion", device_, vbios.data(),
                         static_cast<unsigned>(vbios.size() - 1)) == success) {
    facts[fact::vbios] = vbios.data();
  }
  if (const auto ecc = mode("nvmlDeviceGetEccMode")) facts[fact::ecc] = *ecc ? "on" : "off";
  for (const auto& [key, clock] :
       {std::pair(fact::sm_clock, sm_clock), std::pair(fact::memory_clock, memory_clock)}) {
    unsigned megahertz = 0;
    if (call<MaxClock>("nvmlDeviceGetMaxClockInfo", device_, clock, &megahertz) == success) {
      facts[key] = fmt::format("{} MHz", megahertz);
    }
  }
  if (const auto milliwatts = number("nvmlDeviceGetEnforcedPowerLimit")) {
    facts[fact::power_limit] = fmt::format("{} W", *milliwatts / 1000);
  }
  return facts;
}

Facts Monitor::facts() const {
  Facts facts = {{fact::driver, unknown},
                 {fact::link_best, unknown},
                 {fact::gpu_share, unknown},
                 {"driver.persistence", unknown}};
  std::array<char, 96> release{};
  if (started_ && call<DriverVersion>("nvmlSystemGetDriverVersion", release.data(),
                                      static_cast<unsigned>(release.size() - 1)) == success) {
    facts[fact::driver] = release.data();
  }
  if (const auto link = best_link()) facts[fact::link_best] = link->text();
  if (const auto persistence = number("nvmlDeviceGetPersistenceMode")) {
    facts["driver.persistence"] = *persistence != 0 ? "on" : "off";
  }
  if (const auto virtualization = number("nvmlDeviceGetVirtualizationMode")) {
    facts[fact::gpu_share] = *virtualization == vgpu_guest ? "vGPU" : "whole";
  }
  if (mode("nvmlDeviceGetMigMode").value_or(false)) facts[fact::gpu_share] = "MIG slice";
  merge(facts, settings());
  return facts;
}

std::vector<unsigned> Monitor::pids(const char* function) const {
  std::vector<Process> list(most_listed);
  unsigned count = most_listed;
  if (device_ == nullptr || call<Processes>(function, device_, &count, list.data()) != success) {
    return {};
  }
  list.resize(count);
  std::vector<unsigned> found(count);
  std::ranges::transform(list, found.begin(), &Process::pid);
  return found;
}

std::vector<Monitor::Client> Monitor::clients() const {
  const auto computing = pids("nvmlDeviceGetComputeRunningProcesses_v3");
  std::vector<Client> found;
  found.reserve(computing.size());
  for (const unsigned pid : computing) found.push_back({pid, true});
  for (const unsigned pid : pids("nvmlDeviceGetGraphicsRunningProcesses_v3")) {
    if (std::ranges::count(computing, pid) == 0) found.push_back({pid, false});
  }
  return found;
}

std::optional<unsigned> Monitor::load() const {
  Utilization rates{};
  if (device_ == nullptr ||
      call<UtilizationRates>("nvmlDeviceGetUtilizationRates", device_, &rates) != success) {
    return std::nullopt;
  }
  return rates.gpu;
}

std::optional<Monitor::Loads> Monitor::process_loads() const {
  if (device_ == nullptr) return std::nullopt;
  const auto since = std::chrono::duration_cast<std::chrono::microseconds>(
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::seconds(1));
  std::vector<ProcessSample> samples(most_listed);
  unsigned count = most_listed;
  const Status status =
      call<ProcessSamples>("nvmlDeviceGetProcessUtilization", device_, samples.data(), &count,
                           static_cast<std::uint64_t>(since.count()));
  if (status != success && status != not_found) return std::nullopt;
  samples.resize(status == success ? count : 0);
  Loads loads;
  for (const ProcessSample& sample : samples) {
    unsigned& most = loads[sample.pid];
    most = std::max({most, sample.multiprocessors, sample.memory, sample.encoder, sample.decoder});
  }
  return loads;
}

std::optional<std::uint64_t> Monitor::clock_reasons() const {
  std::uint64_t reasons = 0;
  if (device_ == nullptr ||
      call<ClockReasons>("nvmlDeviceGetCurrentClocksEventReasons", device_, &reasons) != success) {
    return std::nullopt;
  }
  return reasons;
}

std::optional<Monitor::Link> Monitor::present_link() const {
  return link_from(number("nvmlDeviceGetCurrPcieLinkGeneration"),
                   number("nvmlDeviceGetCurrPcieLinkWidth"));
}

std::optional<Monitor::Link> Monitor::best_link() const {
  return link_from(number("nvmlDeviceGetMaxPcieLinkGeneration"),
                   number("nvmlDeviceGetMaxPcieLinkWidth"));
}

double Monitor::peak_link_rate() const {
  const auto best = best_link();
  const auto present = present_link();
  return best && present ? Link{best->generation, present->width}.rate() : 0;
}

bool Monitor::confidential() const {
  ConfidentialState state{};
  return started_ && call<Confidential>("nvmlSystemGetConfComputeState", &state) == success &&
         state.enabled != 0;
}

double Monitor::Link::rate() const {
  // Transfers a second times the share of bits that are data: 8b/10b, 128b/130b, then flits.
  constexpr std::array lane_bits = {2.5e9 * 0.8,      5e9 * 0.8,        8e9 * 128 / 130,
                                    16e9 * 128 / 130, 32e9 * 128 / 130, 64e9 * 242 / 256};
  return generation > lane_bits.size() ? 0 : lane_bits.at(generation - 1) / 8 * width;
}

std::string Monitor::Link::text() const { return fmt::format("PCIe Gen{} x{}", generation, width); }

}  // namespace umgate
