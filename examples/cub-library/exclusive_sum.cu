// CUB is slow to compile, so it has a file to itself.

#include <cub/device/device_scan.cuh>

#include "rows.hpp"

cudaError_t rows::detail::exclusive_sum(void* scratch, std::size_t& scratch_bytes, const Length* in,
                                        Length* out, int count, cudaStream_t stream) {
  return cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, in, out, count, stream);
}
