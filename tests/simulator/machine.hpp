#pragma once

// The machines that UMGATE_SIM names. Times are in seconds and rates in bytes a second.

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace umgate::simulator {

inline constexpr int most_gpus = 3;
inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

enum class Paradigm : std::uint8_t { none, limited, managed_only, hmm, ats };

/// The defaults are a Tesla T4 on PCIe Gen3 x16; other machines state how they differ.
struct Machine {
  std::string name = "t4";
  std::string gpu_name = "Tesla T4";
  int gpus = 1;
  int major = 7;
  int minor = 5;
  int multiprocessors = 40;
  int l2_bytes = 4 << 20;
  int memory_clock_khz = 5'001'000;
  int bus_bits = 256;
  std::size_t memory = 14'912 * mebibyte;
  Paradigm paradigm = Paradigm::hmm;
  bool integrated = false;
  bool vgpu = false;
  bool desktop = false;  ///< Whether a compositor and an idle daemon have contexts on the GPU.
  bool has_mig = false;
  unsigned link_generation = 3;  ///< 0 where PCIe is not the data path.
  unsigned link_width = 16;      ///< The slot's. The card can do x16.

  cudaError_t init_status = cudaSuccess;
  int driver_cuda_version = CUDART_VERSION;
  std::string driver_release = "580.173.02";  ///< The kernel module's.
  std::string library_release;
  bool kernel_module = true;
  bool nvml_finds_gpu = true;

  double memory_rate = 258.6e9;
  double link_in_rate = 12.0e9;
  double link_out_rate = 12.8e9;
  double peer_rate = 48e9;
  double staging_in_rate = 7.2e9;
  double staging_out_rate = 7.0e9;
  double duplex_slowdown = 1.12;  ///< Of each direction, while both are busy.

  // What the driver spends on a chunk, on top of the link's time.
  double gpu_fault = 17.7e-6;
  double host_fault = 19e-6;
  double prefetch_in = 0.3e-6;
  double prefetch_out = 3.65e-6;

  /// The branch of the kernel module, such as 580.
  long branch() const { return std::strtol(driver_release.c_str(), nullptr, 10); }
  bool concurrent() const { return paradigm >= Paradigm::managed_only; }
  bool has_gpu(int device) const { return device >= 0 && device < gpus; }
};

const Machine& machine();

/// Whether kernels may use memory that CUDA never allocated or registered.
bool pageable_access();

/// Whether `display-gpu` has made this device an old card, which no other can access and for which
/// umgate has no kernels.
bool is_display_card(int device);

std::array<unsigned char, 16> uuid_of(int device);

/// In lower case, as sysfs spells it.
std::string pci_address_of(int device);

}  // namespace umgate::simulator
