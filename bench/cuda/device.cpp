#include <umgate/device.hpp>

#include <algorithm>

#include "cuda/host.hpp"
#include "cuda/runtime.hpp"
#include "cuda/stream_clock.hpp"

namespace umgate {

Stream::Stream(Device& device, cudaStream_t adopted)
    : device_(&device),
      handle_(adopted),
      marker_(make_event(device.ordinal(), cudaEventDisableTiming)) {}

Stream::Stream(Device& device) : Stream(device, nullptr) {
  const OnDevice scope(device.ordinal());
  check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  owned_.reset(handle_);
}

void Stream::synchronize() const {
  about_to_block();
  check(cudaStreamSynchronize(get()), "cudaStreamSynchronize");
}

void Stream::wait_for(const Stream& other) const {
  check(cudaEventRecord(other.marker_.get(), other.get()), "cudaEventRecord");
  check(cudaStreamWaitEvent(get(), other.marker_.get(), 0), "cudaStreamWaitEvent");
}

void Stream::launch_nothing() const {
  const OnDevice scope(device_->ordinal());
  check(kernels::nothing(get()), "launching the empty kernel");
}

void Stream::launch_spin(double seconds) const {
  const OnDevice scope(device_->ordinal());
  check(kernels::spin(static_cast<std::uint64_t>(seconds * 1e9), get()), "launching a spin");
}

Device::Device(int ordinal, std::size_t size, Device* peer_device)
    : ordinal_(ordinal), count_(size / sizeof(float)), peer_(peer_device), stream_(*this) {
  const OnDevice scope(ordinal);
  const cudaError_t status = kernels::preload();
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion) {
    throw NoKernels(std::string(CudaError(status, "loading the kernels").what()) +
                    "; build with this GPU in CMAKE_CUDA_ARCHITECTURES");
  }
  check(status, "loading the kernels");
  checks_ = std::make_unique<detail::Checks>(*this);
}

Device::~Device() = default;

Device& Device::peer() const {
  if (peer_ == nullptr) throw Error("the scenario uses a peer without Need::second_gpu");
  return *peer_;
}

int Device::attribute(cudaDeviceAttr which) const { return attribute_of(ordinal_, which); }

std::size_t Device::free_memory() const {
  const OnDevice scope(ordinal_);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  // An integrated GPU counts the page cache as used, though the kernel gives it up on demand.
  return attribute(cudaDevAttrIntegrated) != 0 ? std::max(free, available_host_memory()) : free;
}

void Device::enable_peer_access() const {
  const int other = peer().ordinal();
  for (const auto& [from, to] : {std::pair(ordinal_, other), std::pair(other, ordinal_)}) {
    int possible = 0;
    check(cudaDeviceCanAccessPeer(&possible, from, to), "cudaDeviceCanAccessPeer");
    if (possible == 0) throw Skip("needs two GPUs that can access each other's memory");
    const OnDevice scope(from);
    const cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
    // The body runs again for each value of a parameter, and each size.
    if (status == cudaErrorPeerAccessAlreadyEnabled) {
      cudaGetLastError();
    } else {
      check(status, "cudaDeviceEnablePeerAccess");
    }
  }
}

void Device::synchronize() const {
  about_to_block();
  if (peer_ != nullptr) peer_->synchronize();
  const OnDevice scope(ordinal_);
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  checks_->settle();
}

}  // namespace umgate
