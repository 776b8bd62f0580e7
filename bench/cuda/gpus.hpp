#pragma once

// Finds GPUs and says what they are. Nothing here creates a context.

#include <string>
#include <vector>

#include <umgate/error.hpp>

#include "model/facts.hpp"

namespace umgate {

/// There is no driver or no GPU, as opposed to a broken one.
struct NoGpu : Skip {
  using Skip::Skip;
};

struct Gpu {
  /// CUDA's number for it in this process, which is not nvidia-smi's.
  int ordinal = 0;
  std::string name;
  std::string uuid;
  std::string pci_address;
  std::size_t memory = 0;
  bool managed = false;
  bool concurrent = false;
  bool pageable = false;
  bool host_tables = false;
  bool integrated = false;
  int copy_engines = 0;
};

/// Throws NoGpu, or Error with the likely cure where a driver is there and does not work.
std::vector<Gpu> find_gpus();

/// By CUDA ordinal, UUID, unique start of a UUID, or PCI address. Throws InputError.
const Gpu& choose_gpu(const std::vector<Gpu>& gpus, const std::string& wanted);

/// The GPU to pair with `gpu`, or null if it is alone. It prefers one that `gpu` can access, then
/// one of the same model, and then one that no other process is using.
const Gpu* choose_peer(const std::vector<Gpu>& gpus, const Gpu& gpu);

/// Makes it the process's current GPU, which creates its context.
void make_current(const Gpu& gpu);

/// Whether `make_current` has given this process a context on the GPU at that address.
bool has_context_on(const std::string& pci_address);

Facts gpu_facts(const std::vector<Gpu>& gpus, const Gpu& gpu);

/// The CUDA Toolkit that this program was built with, such as "13.0".
std::string toolkit_version();

/// Whether both the toolkit and the driver have CUDA 13's calls.
bool has_cuda_13();

}  // namespace umgate
