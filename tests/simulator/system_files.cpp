// The few files under /proc and /sys that the simulated machine has.

#include <unistd.h>

#include <array>
#include <map>

#include "allocations.hpp"
#include "cuda/platform.hpp"
#include "diagnostics.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "other_processes.hpp"

namespace umgate::platform {

using namespace simulator;

namespace {

using Files = std::map<std::string, std::string>;

void add_driver_files(Files& files) {
  // HMM needs the open module, and the V100 is too old for that.
  const bool open = machine().paradigm >= Paradigm::hmm || machine().has_mig;
  files["/proc/driver/nvidia/version"] =
      std::string("NVRM version: NVIDIA UNIX ") +
      (open ? "Open Kernel Module for x86_64  " : "x86_64 Kernel Module  ") +
      machine().driver_release + "  Release Build\nGCC version:  gcc version 12.3.0\n";

  files["/proc/driver/nvidia/params"] = "EnableMSI: 1\nCoherentGPUMemoryMode: \"\"\n";

  const std::pair<const char*, int> parameters[] = {
      {"uvm_ats_mode", 1},
      {"uvm_fault_force_sysmem", faults().force_sysmem},
      {"uvm_global_oversubscription", 1},
      {"uvm_perf_access_counter_threshold", 256},
      {"uvm_perf_fault_batch_count", 256},
      {"uvm_perf_prefetch_enable", 1},
      {"uvm_perf_prefetch_min_faults", 1},
      {"uvm_perf_prefetch_threshold", faults().greedy_faults ? 1 : 51},
      {"uvm_perf_thrashing_enable", 1},
  };
  const std::string folder = "/sys/module/nvidia_uvm/parameters/";
  for (const auto& [name, value] : parameters) files[folder + name] = std::to_string(value) + '\n';
  files[folder + "uvm_disable_hmm"] = faults().hmm_off ? "Y\n" : "N\n";
}

Files all_files() {
  const bool wsl = machine().paradigm == Paradigm::limited && !machine().integrated;
  Files files{
      {"/proc/meminfo",
       "MemTotal:       131072000 kB\nMemFree:        100000000 kB\n"
       "MemAvailable:   120000000 kB\n"},
      {"/proc/sys/kernel/osrelease",
       wsl ? "6.6.87.2-microsoft-standard-WSL2\n" : "6.8.0-60-generic\n"},
      {"/sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never\n"},
  };
  files["/proc/vmstat"] = "nr_foll_pin_acquired " +
                          std::to_string(100 + kept_pins() / static_cast<unsigned>(getpagesize())) +
                          "\nnr_foll_pin_released 100\n";
  std::array<char, 256> real_host{};
  gethostname(real_host.data(), real_host.size() - 1);
  files["/proc/sys/kernel/hostname"] = setting("UMGATE_SIM_HOST", real_host.data()) + '\n';
  files["/proc/self/maps"] =
      "7f0000000000-7f0000001000 r-xp 00000000 08:01 1 /usr/lib/libcuda.so." +
      (wsl ? "1.1" : machine().library_release) + '\n';
  files["/proc/cpuinfo"] = machine().paradigm == Paradigm::ats
                               ? "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f\n"
                               : "processor\t: 0\nmodel name\t: Simulated CPU\n";
  if (!faults().container) files["/proc/2/comm"] = "kthreadd\n";
  for (int device = 0; device < machine().gpus; ++device) {
    for (const OtherProcess& process : other_processes(device)) {
      // In a container, the host's id may be that of some other process.
      files["/proc/" + std::to_string(process.pid) + "/comm"] =
          faults().container ? "unrelated\n" : process.name + '\n';
    }
  }
  if (!wsl) files["/sys/class/iommu/dmar0/uevent"] = "";
  if (machine().kernel_module) add_driver_files(files);
  for (int device = 0; machine().kernel_module && device < machine().gpus; ++device) {
    const std::string folder = "/sys/bus/pci/devices/" + pci_address_of(device);
    files[folder + "/numa_node"] = "-1\n";
    files[folder + "/local_cpulist"] = "0-15\n";
  }
  return files;
}

}  // namespace

std::optional<std::string> read_system_file(const std::string& path) {
  const Files files = all_files();
  const auto file = files.find(path);
  if (file == files.end()) return std::nullopt;
  return file->second;
}

std::vector<std::string> list_system_folder(const std::string& path) {
  const std::string prefix = path.ends_with('/') ? path : path + '/';
  std::vector<std::string> names;
  for (const auto& [file, text] : all_files()) {
    if (!file.starts_with(prefix)) continue;
    std::string name = file.substr(prefix.size(), file.find('/', prefix.size()) - prefix.size());
    if (names.empty() || names.back() != name) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace umgate::platform
