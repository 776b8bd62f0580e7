#include "rows.hpp"

#include <limits>
#include <stdexcept>

namespace rows {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

Context::Context() {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  require(cudaGetDevice(&properties.location.id));
  require(cudaMemPoolCreate(&pool_, &properties));
  // Otherwise the pool gives its free memory back at every synchronization.
  auto keep = std::numeric_limits<std::uint64_t>::max();
  require(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep));
  require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

Context::~Context() {
  // Work on any stream may still be using the pool's memory.
  cudaDeviceSynchronize();
  cudaStreamDestroy(stream_);
  cudaMemPoolDestroy(pool_);
}

void Context::find_offsets(const Length* lengths, Length* offsets, int count) const {
#if ROWS_WRONG_STREAM
  cudaStream_t stream = nullptr;
#else
  cudaStream_t stream = stream_;
#endif
#if ROWS_EXTRA_COPY
  require(cudaMemcpyAsync(offsets, lengths, static_cast<std::size_t>(count) * sizeof(Length),
                          cudaMemcpyDefault, stream));
  lengths = offsets;
#endif
  void* scratch = nullptr;
  std::size_t scratch_bytes = 0;
  require(detail::exclusive_sum(scratch, scratch_bytes, lengths, offsets, count, stream));
  require(cudaMallocFromPoolAsync(&scratch, scratch_bytes, pool_, stream));
  const cudaError_t status =
      detail::exclusive_sum(scratch, scratch_bytes, lengths, offsets, count, stream);
  require(cudaFreeAsync(scratch, stream));
  require(status);
}

}  // namespace rows
