#include "cuda/gpus.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "cuda/neighbours.hpp"
#include "cuda/platform.hpp"
#include "cuda/runtime.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

std::set<std::string>& addresses_with_context() {
  static std::set<std::string> addresses;
  return addresses;
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

// 0 where the driver's library is absent.
int driver_version() {
  int version = 0;
  check(cudaDriverGetVersion(&version), "cudaDriverGetVersion");
  return version;
}

bool hidden_on_purpose() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return visible != nullptr && (*visible == '\0' || *visible == '-');
}

std::string cure(cudaError_t status, int driver) {
  switch (status) {
    case cudaErrorNoDevice:
      return "NVIDIA's kernel module is loaded, yet CUDA sees no GPU. After a driver upgrade, "
             "reboot or reload the module; also check CUDA_VISIBLE_DEVICES and /dev/nvidia*. On a "
             "new "
             "kernel, loading nvidia_uvm with uvm_disable_hmm=1 may help, and loses HMM";
    case cudaErrorStubLibrary:
      return "The libcuda that was loaded is a stub: take its folder out of LD_LIBRARY_PATH";
    case cudaErrorInsufficientDriver:
      return driver == 0 ? "NVIDIA's kernel module is loaded, but its libcuda was not found: "
                           "reinstall the driver, or give the container access to the GPU"
                         : fmt::format(
                               "The driver supports CUDA {} and this build needs {}: "
                               "upgrade the driver, or build with an older toolkit",
                               version_text(driver), toolkit_version());
    case cudaErrorSystemNotReady:
      return "Start nvidia-fabricmanager, in the same version as the driver";
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
      return "The kernel module and the driver's libraries differ in version: reboot after an "
             "upgrade, or remove the container's own libcuda (cuda-compat)";
    default:
      return "Read dmesg, and reload nvidia_uvm or reboot. If HMM is the cause, loading that "
             "module with uvm_disable_hmm=1 avoids it, and loses HMM";
  }
}

[[noreturn]] void explain_failure(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);  // It stays 0 on failure, and `status` is the error to report.
  if (status == cudaErrorNoDevice && hidden_on_purpose()) {
    throw NoGpu("no GPU: CUDA_VISIBLE_DEVICES hides them all");
  }
  if (!platform::read_system_file("/proc/driver/nvidia/version")) {
    if (status == cudaErrorNoDevice) throw NoGpu("no GPU was found");
    if (status == cudaErrorStubLibrary || (status == cudaErrorInsufficientDriver && driver == 0)) {
      throw NoGpu("no NVIDIA driver is installed");
    }
  }
  throw Error(
      fmt::format("{}. {}", CudaError(status, "starting CUDA").what(), cure(status, driver)));
}

std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (std::size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

Gpu describe(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "cudaGetDeviceProperties");
  std::array<char, 32> address{};
  check(cudaDeviceGetPCIBusId(address.data(), static_cast<int>(address.size()), ordinal),
        "cudaDeviceGetPCIBusId");
  // As sysfs spells it.
  for (char& c : address) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const auto has = [&](cudaDeviceAttr which) { return attribute_of(ordinal, which) != 0; };
  return {ordinal,
          properties.name,
          uuid_text(properties.uuid),
          address.data(),
          properties.totalGlobalMem,
          has(cudaDevAttrManagedMemory),
          has(cudaDevAttrConcurrentManagedAccess),
          has(cudaDevAttrPageableMemoryAccess),
          has(cudaDevAttrPageableMemoryAccessUsesHostPageTables),
          has(cudaDevAttrIntegrated),
          attribute_of(ordinal, cudaDevAttrAsyncEngineCount)};
}

const char* paradigm(const Gpu& gpu) {
  if (!gpu.managed) return "none";
  if (!gpu.concurrent) return "limited";
  if (!gpu.pageable) return "full, managed allocations only";
  return gpu.host_tables ? "full, hardware coherent (ATS)" : "full, software coherent (HMM)";
}

bool answers_to(const Gpu& gpu, std::string wanted) {
  // nvidia-smi pads the PCI domain to eight digits, and starts a slice's UUID with "MIG".
  if (wanted.find(':') == 8 && wanted.starts_with("0000")) wanted.erase(0, 4);
  if (wanted.starts_with("MIG-")) wanted.replace(0, 3, "GPU");
  return wanted == std::to_string(gpu.ordinal) ||
         strcasecmp(wanted.c_str(), gpu.pci_address.c_str()) == 0 ||
         (wanted.size() > 4 && strncasecmp(wanted.c_str(), gpu.uuid.c_str(), wanted.size()) == 0);
}

}  // namespace

std::vector<Gpu> find_gpus() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess || count == 0) {
    explain_failure(status == cudaSuccess ? cudaErrorNoDevice : status);
  }
  std::vector<Gpu> gpus;
  gpus.reserve(static_cast<std::size_t>(count));
  for (int ordinal = 0; ordinal < count; ++ordinal) gpus.push_back(describe(ordinal));
  return gpus;
}

const Gpu& choose_gpu(const std::vector<Gpu>& gpus, const std::string& wanted) {
  const auto matches = [&](const Gpu& gpu) { return answers_to(gpu, wanted); };
  const auto found = std::ranges::count_if(gpus, matches);
  if (found == 1) return *std::ranges::find_if(gpus, matches);
  std::vector<std::string> choices;
  choices.reserve(gpus.size());
  for (const Gpu& gpu : gpus)
    choices.push_back(fmt::format("device {} ({})", gpu.ordinal, gpu.uuid));
  throw InputError(fmt::format("--device '{}' names {}; this machine has {}", wanted,
                               found == 0 ? "no GPU" : "several GPUs", join(choices)));
}

const Gpu* choose_peer(const std::vector<Gpu>& gpus, const Gpu& gpu) {
  const Gpu* best = nullptr;
  std::array<bool, 3> best_merits{};
  for (const Gpu& other : gpus) {
    if (other.ordinal == gpu.ordinal) continue;
    int accessible = 0;
    check(cudaDeviceCanAccessPeer(&accessible, gpu.ordinal, other.ordinal),
          "cudaDeviceCanAccessPeer");
    const Monitor monitor(other.pci_address);
    const std::array merits = {accessible != 0, other.name == gpu.name,
                               Neighbours(monitor).before_work().empty()};
    if (best != nullptr && merits <= best_merits) continue;
    best = &other;
    best_merits = merits;
  }
  return best;
}

void make_current(const Gpu& gpu) {
  check(cudaSetDevice(gpu.ordinal), "cudaSetDevice");
  addresses_with_context().insert(gpu.pci_address);
}

bool has_context_on(const std::string& pci_address) {
  return addresses_with_context().contains(pci_address);
}

Facts gpu_facts(const std::vector<Gpu>& gpus, const Gpu& gpu) {
  const auto flag = [](bool value) { return value ? "1" : "0"; };
  const auto number = [&](cudaDeviceAttr which) {
    return std::to_string(attribute_of(gpu.ordinal, which));
  };
  std::vector<std::string> uuids;
  uuids.reserve(gpus.size());
  for (const Gpu& each : gpus) uuids.push_back(each.uuid);
  const bool coherent = gpu.pageable && gpu.host_tables;
  return {
      {fact::gpu_name, gpu.name},
      {fact::gpu_uuid, gpu.uuid},
      {"gpu.pci", gpu.pci_address},
      {"gpu.memory", size_text(gpu.memory)},
      {fact::gpu_class, gpu.integrated ? "integrated" : (coherent ? "coherent" : "discrete")},
      {fact::gpu_count, std::to_string(gpus.size())},
      {"gpu.all", join(uuids, " ")},
      {fact::paradigm, paradigm(gpu)},
      {fact::managed, flag(gpu.managed)},
      {fact::concurrent, flag(gpu.concurrent)},
      {fact::pageable, flag(gpu.pageable)},
      {fact::host_tables, flag(gpu.host_tables)},
      {"attribute.integrated", flag(gpu.integrated)},
      {"attribute.asyncEngineCount", std::to_string(gpu.copy_engines)},
      {"attribute.directManagedMemAccessFromHost",
       number(cudaDevAttrDirectManagedMemAccessFromHost)},
      {fact::driver_cuda, version_text(driver_version())},
      {fact::toolkit, toolkit_version()},
  };
}

std::string toolkit_version() { return version_text(CUDART_VERSION); }

bool has_cuda_13() { return std::min(CUDART_VERSION, driver_version()) >= 13000; }

}  // namespace umgate
