#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "allocations.hpp"

namespace umgate::simulator {

enum class Access : std::uint8_t { read, write, update };

/// A kernel's bad access. It ends the kernel and becomes the sticky error.
struct Trap {
  cudaError_t error;
};

/// One execution of a kernel: it hands out the bytes, faults their pages in, and adds up the time.
class KernelRun {
 public:
  explicit KernelRun(int device) : device_(device) {}

  /// Parallel access to every `stride`th of `count` values.
  template <typename Value>
  Value* use(Value* values, std::size_t count, Access access, std::size_t stride = 1) {
    return reinterpret_cast<Value*>(use_bytes(reach(values, count * sizeof(Value), alignof(Value)),
                                              access, stride * sizeof(Value)));
  }

  /// One dependent read, whose whole latency the kernel waits out.
  const std::byte* load(const void* pointer, std::size_t bytes);

  /// Checks that the GPU can address the bytes, and no more.
  Span reach(const void* pointer, std::size_t bytes, std::size_t alignment) const;

  void wait(double seconds) { stalled_ += seconds; }
  double seconds() const;

 private:
  std::byte* use_bytes(const Span& given, Access access, std::size_t step);
  Processor fixed_place(const Span& span) const;
  void transfer(Processor place, Access access, std::size_t bytes);

  int device_;
  std::uintptr_t last_page_ = 0;
  double stalled_ = 0;
  double local_ = 0;
  double inbound_ = 0;
  double outbound_ = 0;
};

}  // namespace umgate::simulator
