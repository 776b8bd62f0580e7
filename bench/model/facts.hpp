#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace umgate {

/// The environment of a measurement: dotted keys, text values. docs/commands.md lists the keys.
using Facts = std::map<std::string, std::string, std::less<>>;

/// The keys that code decides by.
namespace fact {
inline constexpr const char* gpu_name = "gpu.name";
inline constexpr const char* gpu_uuid = "gpu.uuid";
inline constexpr const char* gpu_class = "gpu.class";
inline constexpr const char* gpu_count = "gpu.count";
/// "whole", "MIG slice" or "vGPU".
inline constexpr const char* gpu_share = "gpu.share";
inline constexpr const char* paradigm = "gpu.paradigm";
inline constexpr const char* managed = "attribute.managedMemory";
inline constexpr const char* concurrent = "attribute.concurrentManagedAccess";
inline constexpr const char* pageable = "attribute.pageableMemoryAccess";
inline constexpr const char* host_tables = "attribute.pageableMemoryAccessUsesHostPageTables";
/// The release of the kernel module.
inline constexpr const char* driver = "driver.release";
/// The release of the libcuda that was loaded. A container may bring a newer one than the module.
inline constexpr const char* library = "driver.library";
/// The CUDA version of that library, which is all that older results know of it.
inline constexpr const char* driver_cuda = "driver.cuda";
/// How the keys of the kernel module's parameters begin.
inline constexpr const char* module_parameter = "nvidia.";
inline constexpr const char* toolkit = "toolkit";
inline constexpr const char* host = "host.name";
inline constexpr const char* kernel = "host.kernel";
inline constexpr const char* page_size = "host.page_size";
inline constexpr const char* huge_pages = "host.huge_pages";
inline constexpr const char* iommu = "host.iommu";
inline constexpr const char* numa_node = "numa.node";
inline constexpr const char* numa_bound = "numa.bound";
/// The pool's name, from `--machine`.
inline constexpr const char* machine = "machine";
/// The program that a run took turns with.
inline constexpr const char* against = "against";
/// The name of the program that wrote an imported file.
inline constexpr const char* program = "program";
// For bug reports. They are settings and limits, never readings, so they stay the same between
// runs.
inline constexpr const char* cpu = "host.cpu";
inline constexpr const char* vbios = "gpu.vbios";
inline constexpr const char* ecc = "gpu.ecc";
inline constexpr const char* sm_clock = "gpu.max_sm_clock";
inline constexpr const char* memory_clock = "gpu.max_memory_clock";
inline constexpr const char* power_limit = "gpu.power_limit";
inline constexpr const char* link_best = "link.best";
inline constexpr const char* link_loaded = "link.under_load";
}  // namespace fact

/// The value of a fact that could not be read.
inline constexpr const char* unknown = "unknown";

/// Empty where the key is absent.
std::string value_of(const Facts& facts, std::string_view key);

/// The driver as it is shown: the kernel module's release or "unknown", and the library where that
/// is not the module's own, as in "580.178.04 with libcuda 595.45.04".
std::string driver_name(const Facts& facts);

/// Whether two measurements were made with one kernel module and one library. Group by this, since
/// an older result knows its library by another name.
bool same_driver(const Facts& one, const Facts& other);

/// Whether both are known to have loaded a library, and that of `one` is the newer.
bool has_newer_library(const Facts& one, const Facts& other);

/// Adds what `more` knows and `facts` does not.
void merge(Facts& facts, const Facts& more);

struct FactChange {
  std::string key;
  std::string before;
  std::string after;
};

/// What differs. A fact that one side could not read, or was too old to record, is no change.
std::vector<FactChange> changes(const Facts& before, const Facts& after);

/// Whether two names mean one model. Letter case, spaces at the ends, a leading "NVIDIA " and a
/// Jetson's trailing " (nvgpu)" do not count.
bool same_gpu(std::string_view one, std::string_view other);

}  // namespace umgate
