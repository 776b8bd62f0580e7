#include "cuda/host.hpp"

#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include <umgate/buffer.hpp>

#include "cuda/platform.hpp"

namespace umgate {
namespace {

std::string first_line(const std::string& path) {
  const auto text = platform::read_system_file(path);
  return text ? text->substr(0, text->find('\n')) : unknown;
}

std::optional<double> number_in(const std::string& path, std::string_view label) {
  const std::string text = platform::read_system_file(path).value_or("");
  const std::size_t at = text.find(label);
  if (at == std::string::npos) return std::nullopt;
  return std::strtod(&text[at + label.size()], nullptr);
}

// Such files list every mode, with the present one in brackets.
std::string chosen_mode(const std::string& line) {
  const std::size_t open = line.find('[');
  return open == std::string::npos ? line : line.substr(open + 1, line.find(']') - open - 1);
}

// Arm processors have no name there, only the numbers of their maker and their part.
std::string cpu_name() {
  const std::string text = platform::read_system_file("/proc/cpuinfo").value_or("");
  const auto field = [&](const std::string& label) -> std::string {
    const std::size_t colon = text.find(": ", text.find('\n' + label));
    if (colon == std::string::npos) return "";
    return text.substr(colon + 2, text.find('\n', colon) - colon - 2);
  };
  if (std::string name = field("model name"); !name.empty()) return name;
  const std::string part = field("CPU part");
  return part.empty() ? unknown : "Arm " + field("CPU implementer") + " part " + part;
}

// The file is named after its release, as in libcuda.so.595.45.04, except on WSL and Jetsons.
std::string loaded_library() {
  const std::string maps = platform::read_system_file("/proc/self/maps").value_or("");
  constexpr std::string_view name = "/libcuda.so.";
  const std::size_t at = maps.find(name);
  if (at == std::string::npos) return unknown;
  const std::size_t first = at + name.size();
  std::string release = maps.substr(first, maps.find_first_not_of("0123456789.", first) - first);
  return std::strtol(release.c_str(), nullptr, 10) > 1 ? release : unknown;
}

void add_driver_facts(Facts& facts) {
  const std::string version = first_line("/proc/driver/nvidia/version");
  const bool open = version.find("Open Kernel Module") != std::string::npos;
  facts["driver.module"] = version == unknown ? unknown : (open ? "open" : "proprietary");
  facts[fact::driver] = first_line("/sys/module/nvidia/version");
  facts[fact::library] = loaded_library();
  std::istringstream lines(platform::read_system_file("/proc/driver/nvidia/params").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    // The line is `Name: 1` or `Name: "text"`.
    std::erase(line, '"');
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    facts[fact::module_parameter + line.substr(0, colon)] = line.substr(colon + 2);
  }
  const std::string folder = "/sys/module/nvidia_uvm/parameters/";
  for (const auto& name : platform::list_system_folder(folder)) {
    facts["uvm." + name] = first_line(folder + name);
  }
}

// The CPUs of a list such as "0-15,32-47" that this process may use.
cpu_set_t allowed_cpus(const std::string& list) {
  cpu_set_t allowed;
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return chosen;
  std::istringstream ranges(list);
  for (std::string range; std::getline(ranges, range, ',');) {
    std::size_t first = 0;
    std::size_t last = 0;
    char dash = 0;
    std::istringstream numbers(range);
    if (!(numbers >> first)) continue;
    numbers >> dash >> last;
    for (std::size_t cpu = first; cpu <= std::max(first, last); ++cpu) {
      if (cpu < CPU_SETSIZE && CPU_ISSET(cpu, &allowed)) CPU_SET(cpu, &chosen);
    }
  }
  return chosen;
}

}  // namespace

Facts host_facts() {
  Facts facts = {
      {fact::host, first_line("/proc/sys/kernel/hostname")},
      {fact::cpu, cpu_name()},
      {fact::kernel, first_line("/proc/sys/kernel/osrelease")},
      {fact::page_size, std::to_string(getpagesize())},
      {fact::huge_pages, chosen_mode(first_line("/sys/kernel/mm/transparent_hugepage/enabled"))},
  };
  add_driver_facts(facts);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const std::size_t equals = variable.find('=');
    if (variable.starts_with("CUDA_") && equals != std::string::npos) {
      facts["env." + variable.substr(0, equals)] = variable.substr(equals + 1, 200);
    }
  }
  return facts;
}

std::size_t available_host_memory() {
  return static_cast<std::size_t>(number_in("/proc/meminfo", "MemAvailable:").value_or(0)) * 1024;
}

std::optional<double> pinned_host_memory() {
  const auto acquired = number_in("/proc/vmstat", "nr_foll_pin_acquired");
  const auto released = number_in("/proc/vmstat", "nr_foll_pin_released");
  if (!acquired || !released) return std::nullopt;
  return (*acquired - *released) * getpagesize();
}

Facts bind_to_gpu_node(const std::string& pci_address) {
  const std::string device = "/sys/bus/pci/devices/" + pci_address;
  const std::string node_text = first_line(device + "/numa_node");
  const bool no_iommu = platform::list_system_folder("/sys/class/iommu").empty();
  Facts facts = {{fact::numa_node, node_text == "-1" ? "none" : node_text},
                 {fact::numa_bound, "no"},
                 {fact::iommu, no_iommu ? "off" : first_line(device + "/iommu_group/type")}};
  const long node = node_text == unknown ? -1 : std::strtol(node_text.c_str(), nullptr, 10);
  if (node < 0 || node >= 63) return facts;
  const cpu_set_t cpus = allowed_cpus(first_line(device + "/local_cpulist"));
  if (CPU_COUNT(&cpus) == 0 || sched_setaffinity(0, sizeof cpus, &cpus) != 0) return facts;
  // Preferred, not strict: a full node should slow the run, not have it killed.
  const unsigned long nodes = 1UL << static_cast<unsigned>(node);
  const bool pages = syscall(SYS_set_mempolicy, MPOL_PREFERRED, &nodes, 8 * sizeof nodes) == 0;
  facts[fact::numa_bound] = pages ? "threads and pages" : "threads";
  return facts;
}

}  // namespace umgate
