#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string_view>
#include <type_traits>

#include <umgate/error.hpp>

namespace umgate {

/// A call into CUDA failed.
struct CudaError : Error {
  CudaError(cudaError_t code, std::string_view what);
  cudaError_t status;
};

/// Throws CudaError unless `status` is success. `what` names the call.
inline void check(cudaError_t status, std::string_view what) {
  if (status != cudaSuccess) throw CudaError(status, what);
}

/// The same for a call that a working machine may lack, which throws Skip. A newer library offers
/// some calls on a kernel module that is too old for them.
void check_supported(cudaError_t status, std::string_view what);

namespace detail {
struct DestroyHandle {
  void operator()(cudaStream_t stream) const noexcept;
  void operator()(cudaEvent_t event) const noexcept;
};
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, DestroyHandle>;
class Checks;
}  // namespace detail

class Device;

/// A CUDA stream on one device.
class Stream {
 public:
  /// Creates a non-blocking stream, and owns it.
  explicit Stream(Device& device);
  /// Adopts one of yours, or the default stream. It stays yours, and must outlive this object.
  Stream(Device& device, cudaStream_t adopted);

  [[nodiscard]] cudaStream_t get() const { return handle_; }
  [[nodiscard]] Device& device() const { return *device_; }

  void synchronize() const;

  /// Work queued here from now on starts after all that `other` has queued so far. An arm that
  /// uses a second stream lets it wait for the main one first, and the main one for it last.
  void wait_for(const Stream& other) const;

  /// Queues a kernel that does nothing.
  void launch_nothing() const;

  /// Queues a kernel that keeps one thread busy for this long.
  void launch_spin(double seconds) const;

 private:
  Device* device_;
  cudaStream_t handle_;
  detail::Owned<cudaStream_t> owned_;
  detail::Owned<cudaEvent_t> marker_;
};

/// A GPU, as a scenario sees it.
class Device {
 public:
  /// The engine makes these. `size` is `--size`, in bytes.
  Device(int ordinal, std::size_t size, Device* peer = nullptr);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  [[nodiscard]] int ordinal() const { return ordinal_; }
  /// The number of floats in a buffer of `--size` bytes.
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * sizeof(float); }
  /// The stream that arms are timed on, unless they name another.
  [[nodiscard]] const Stream& stream() const { return stream_; }
  /// The second GPU, in a scenario that needs one.
  [[nodiscard]] Device& peer() const;

  [[nodiscard]] int attribute(cudaDeviceAttr which) const;
  [[nodiscard]] std::size_t free_memory() const;

  /// Lets each of this GPU and its peer address the other's memory. Throws Skip where they cannot.
  void enable_peer_access() const;

  /// Waits for every stream, then throws DataError if a kernel has read wrong data.
  void synchronize() const;

  /// The tally of what kernels read.
  [[nodiscard]] detail::Checks& checks() const { return *checks_; }

 private:
  int ordinal_;
  std::size_t count_;
  Device* peer_;
  Stream stream_;
  std::unique_ptr<detail::Checks> checks_;
};

}  // namespace umgate
