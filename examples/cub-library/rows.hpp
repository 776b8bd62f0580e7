#pragma once

// A small library that knows nothing of umgate. It turns the lengths of rows into their offsets,
// on a stream of its own and with memory from a pool of its own.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace rows {

using Length = std::uint32_t;

/// Throws std::runtime_error unless `status` is success.
void require(cudaError_t status);

/// Memory from a context's pool. It must be released before the context is.
template <typename T>
using Pooled = std::unique_ptr<T, std::function<void(T*)>>;

class Context {
 public:
  Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

  template <typename T>
  [[nodiscard]] Pooled<T> allocate(std::size_t count) const {
    void* data = nullptr;
    require(cudaMallocFromPoolAsync(&data, count * sizeof(T), pool_, stream_));
    return {static_cast<T*>(data), [stream = stream_](T* used) { cudaFreeAsync(used, stream); }};
  }

  /// Queues `offsets[i] = lengths[0] + ... + lengths[i - 1]`.
  void find_offsets(const Length* lengths, Length* offsets, int count) const;

 private:
  cudaStream_t stream_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
};

namespace detail {
/// CUB's scan. With no `scratch` it only sets `scratch_bytes`.
cudaError_t exclusive_sum(void* scratch, std::size_t& scratch_bytes, const Length* in, Length* out,
                          int count, cudaStream_t stream);
}  // namespace detail

}  // namespace rows
