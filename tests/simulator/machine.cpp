#include "machine.hpp"

#include <cstdlib>
#include <utility>
#include <vector>

#include "diagnostics.hpp"
#include "faults.hpp"
#include "random.hpp"

namespace umgate::simulator {
namespace {

void h100(Machine& m) {
  m.gpu_name = "NVIDIA H100 80GB HBM3";
  m.major = 9;
  m.minor = 0;
  m.multiprocessors = 132;
  m.l2_bytes = 50 << 20;
  m.memory_clock_khz = 2'619'000;
  m.bus_bits = 5120;
  m.memory = 81'079 * mebibyte;
  m.paradigm = Paradigm::managed_only;
  m.has_mig = true;
  m.link_generation = 5;
  m.driver_release = "580.178.04";
  m.memory_rate = 2706e9;
  m.link_in_rate = 44.35e9;
  m.link_out_rate = 47.6e9;
  m.staging_in_rate = 5.63e9;
  m.staging_out_rate = 12.35e9;
  m.duplex_slowdown = 1.85;
  m.gpu_fault = 6e-6;
  m.host_fault = 12e-6;
  m.prefetch_in = 0.15e-6;
  m.prefetch_out = 1.2e-6;
}

void wsl2(Machine& m) {
  m.gpu_name = "NVIDIA GeForce RTX 3060";
  m.major = 8;
  m.minor = 6;
  m.multiprocessors = 28;
  m.l2_bytes = 2304 << 10;
  m.memory_clock_khz = 7'501'000;
  m.bus_bits = 192;
  m.memory = 12'287 * mebibyte;
  m.paradigm = Paradigm::limited;
  m.link_generation = 4;
  m.kernel_module = false;  // The driver lives on the Windows side.
  m.memory_rate = 325e9;
  m.link_in_rate = 24e9;
  m.link_out_rate = 25e9;
  m.staging_in_rate = m.staging_out_rate = 14e9;
}

void desktop(Machine& m) {
  wsl2(m);
  m.paradigm = Paradigm::hmm;
  m.kernel_module = true;
  m.desktop = true;
}

// A card in a narrow slot, which gets the same share of its link as in a wide one.
template <unsigned width>
void narrow_slot(Machine& m) {
  if (width == 1) m.gpu_name = "NVIDIA GeForce GTX 1660 SUPER";
  m.link_width = width;
  m.link_in_rate *= width / 16.0;
  m.link_out_rate *= width / 16.0;
}

void gh200(Machine& m) {
  h100(m);
  m.gpu_name = "NVIDIA GH200 480GB";
  m.l2_bytes = 60 << 20;
  m.bus_bits = 6144;
  m.memory = 97'280 * mebibyte;
  m.paradigm = Paradigm::ats;
  m.link_generation = 0;
  m.memory_rate = 3400e9;
  m.link_in_rate = 380e9;
  m.link_out_rate = 295e9;
  m.staging_in_rate = m.staging_out_rate = 2500e9;
  m.duplex_slowdown = 1.3;
  m.gpu_fault = 3e-6;
  m.host_fault = 6e-6;
  m.prefetch_in = 0.1e-6;
  m.prefetch_out = 0.2e-6;
}

void gb10(Machine& m) {
  gh200(m);
  m.gpu_name = "NVIDIA GB10";
  m.major = 12;
  m.minor = 1;
  m.multiprocessors = 48;
  m.l2_bytes = 24 << 20;
  m.memory_clock_khz = 8'533'000;  // Transfers a second, where other GPUs give half of that.
  m.bus_bits = 256;
  m.memory = 122'570 * mebibyte;
  m.integrated = true;
  m.has_mig = false;
  m.memory_rate = 230e9;
  m.link_in_rate = m.link_out_rate = 59e9;
  m.staging_in_rate = m.staging_out_rate = 400e9;
}

void thor(Machine& m) {
  gb10(m);
  m.gpu_name = "NVIDIA Thor";
  m.major = 11;
  m.minor = 0;
  m.memory_clock_khz = m.bus_bits = 0;
}

void orin(Machine& m) {
  gb10(m);
  m.gpu_name = "Orin (nvgpu)";
  m.major = 8;
  m.minor = 7;
  m.multiprocessors = 16;
  m.l2_bytes = 4 << 20;
  m.memory_clock_khz = 3'200'000;
  m.memory = 62'841 * mebibyte;
  m.paradigm = Paradigm::limited;
  m.nvml_finds_gpu = false;
  m.memory_rate = 166e9;
  m.link_in_rate = m.link_out_rate = 35e9;
}

void dual_gpu(Machine& m) {
  m.gpu_name = "Tesla V100-SXM2-16GB";
  m.gpus = 2;
  m.minor = 0;
  m.multiprocessors = 80;
  m.l2_bytes = 6 << 20;
  m.memory_clock_khz = 877'000;
  m.bus_bits = 4096;
  m.memory = 16'144 * mebibyte;
  m.paradigm = Paradigm::managed_only;
  m.memory_rate = 815e9;
  m.gpu_fault = 11e-6;
}

void triple_gpu(Machine& m) {
  dual_gpu(m);
  m.gpus = 3;
}

void no_managed(Machine& m) {
  m.gpu_name = "GRID T4-16Q";
  m.paradigm = Paradigm::none;
  m.vgpu = true;
}

void no_driver(Machine& m) {
  m.init_status = cudaErrorInsufficientDriver;
  m.driver_cuda_version = 0;
  m.kernel_module = false;
}

void old_driver(Machine& m) {
  m.init_status = cudaErrorInsufficientDriver;
  m.driver_cuda_version = 11040;
  m.driver_release = "470.256.02";
}

template <cudaError_t status>
void failing(Machine& m) {
  m.init_status = status;
}

struct Entry {
  const char* name;
  void (*adapt)(Machine&);
};

constexpr Entry catalogue[] = {
    {"t4", [](Machine&) {}},
    {"h100", h100},
    {"wsl2", wsl2},
    {"desktop", desktop},
    {"x4", narrow_slot<4>},
    {"x1", narrow_slot<1>},
    {"gh200", gh200},
    {"gb10", gb10},
    {"thor", thor},
    {"orin", orin},
    {"dual-gpu", dual_gpu},
    {"triple-gpu", triple_gpu},
    {"no-managed", no_managed},
    {"no-driver", no_driver},
    {"driver-mismatch", failing<cudaErrorSystemDriverMismatch>},
    {"stale-module", failing<cudaErrorNoDevice>},
    {"fabric-mismatch", failing<cudaErrorSystemNotReady>},
    {"hmm-broken", failing<cudaErrorInitializationError>},
    {"old-driver", old_driver},
};

// A library that is set apart from the module reports the CUDA version of its own branch.
void choose_driver(Machine& m) {
  m.driver_release = setting("UMGATE_SIM_DRIVER", m.driver_release);
  m.library_release = setting("UMGATE_SIM_LIBRARY", m.driver_release);
  if (m.library_release == m.driver_release) return;
  const long branch = std::strtol(m.library_release.c_str(), nullptr, 10);
  for (const auto& [first, cuda] :
       {std::pair(0, 12090), {580, 13000}, {590, 13010}, {595, 13020}}) {
    if (branch >= first) m.driver_cuda_version = cuda;
  }
}

Machine choose() {
  Machine chosen;
  chosen.name = setting("UMGATE_SIM", "t4");
  std::vector<std::string> names;
  for (const Entry& entry : catalogue) {
    if (chosen.name == entry.name) {
      entry.adapt(chosen);
      choose_driver(chosen);
      return chosen;
    }
    names.emplace_back(entry.name);
  }
  unknown_name("machine", chosen.name, names);
}

}  // namespace

const Machine& machine() { return lasting<Machine, choose>(); }

bool pageable_access() {
  const Paradigm paradigm = machine().paradigm;
  return paradigm == Paradigm::ats || (paradigm == Paradigm::hmm && !faults().hmm_off);
}

bool is_display_card(int device) { return faults().display_gpu && device == 1; }

std::array<unsigned char, 16> uuid_of(int device) {
  // The GPU's name, not the machine's: a T4 whose driver broke is still the same card.
  Random random(machine().gpu_name + '/' + setting("UMGATE_SIM_NODE", "") + '/' +
                std::to_string(device));
  std::array<unsigned char, 16> uuid{};
  for (unsigned char& byte : uuid) byte = static_cast<unsigned char>(random.next());
  return uuid;
}

// Device 0 has the higher address, so NVML, which goes by address, has the other order.
std::string pci_address_of(int device) {
  constexpr std::array addresses = {"0000:af:00.0", "0000:3b:00.0", "0000:d8:00.0"};
  return addresses.at(static_cast<std::size_t>(device));
}

}  // namespace umgate::simulator
