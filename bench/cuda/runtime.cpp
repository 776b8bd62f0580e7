#include "cuda/runtime.hpp"

#include <fmt/format.h>

#include <utility>

#include "cuda/allocate.hpp"

namespace umgate {

CudaError::CudaError(cudaError_t code, std::string_view what)
    : Error(fmt::format("{} failed: {} ({}, {})", what, cudaGetErrorString(code),
                        cudaGetErrorName(code), static_cast<int>(code))),
      status(code) {}

void check_supported(cudaError_t status, std::string_view what) {
  if (status == cudaErrorNotSupported || status == cudaErrorCallRequiresNewerDriver) {
    cudaGetLastError();
    throw Skip(fmt::format("this machine refuses {}", what));
  }
  check(status, what);
}

// A destructor cannot report a failure. It stays in the runtime's last-error slot, which is read
// once everything has been released.
void detail::DestroyHandle::operator()(cudaStream_t stream) const noexcept {
  cudaStreamDestroy(stream);
}

void detail::DestroyHandle::operator()(cudaEvent_t event) const noexcept {
  cudaEventDestroy(event);
}

OnDevice::OnDevice(int ordinal) : current_(ordinal) {
  check(cudaGetDevice(&previous_), "cudaGetDevice");
  if (previous_ != current_) check(cudaSetDevice(current_), "cudaSetDevice");
}

OnDevice::~OnDevice() {
  if (previous_ != current_) cudaSetDevice(previous_);
}

detail::Owned<cudaEvent_t> make_event(int ordinal, unsigned flags) {
  const OnDevice scope(ordinal);
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return detail::Owned<cudaEvent_t>(event);
}

int attribute_of(int ordinal, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, ordinal), "cudaDeviceGetAttribute");
  return value;
}

void check_direct_calls() {
  const cudaError_t status = cudaGetLastError();
  if (status == cudaErrorNotSupported) {
    throw Skip("this machine does not support a kernel or call of the scenario's own");
  }
  check(status, "an earlier launch or call");
}

detail::Checks::Checks(const Device& device)
    : device_(&device), tally_(allocate(device.ordinal(), Memory::device, sizeof(kernels::Tally))) {
  const OnDevice scope(device.ordinal());
  check(cudaMemsetAsync(tally_.get(), 0, sizeof(kernels::Tally), device.stream().get()),
        "cudaMemsetAsync");
  device.stream().synchronize();
}

kernels::Tally* detail::Checks::expect(std::size_t elements) {
  expected_ += elements;
  pending_ = true;
  return static_cast<kernels::Tally*>(tally_.get());
}

void detail::Checks::settle() {
  if (!std::exchange(pending_, false)) return;
  kernels::Tally tally{};
  check(cudaMemcpyAsync(&tally, tally_.get(), sizeof tally, cudaMemcpyDeviceToHost,
                        device_->stream().get()),
        "cudaMemcpyAsync");
  device_->stream().synchronize();
  if (tally.wrong > 0) {
    throw DataError(fmt::format("wrong data: the GPU read {} wrong elements", tally.wrong));
  }
  if (tally.seen != expected_) {
    throw DataError(fmt::format("wrong data: the GPU read {} elements where there are {}",
                                tally.seen, expected_));
  }
}

}  // namespace umgate
