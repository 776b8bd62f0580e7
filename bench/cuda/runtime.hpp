#pragma once

// Small things that the owner types share.

#include <umgate/buffer.hpp>

#include "launchers.hpp"

namespace umgate {

/// The program was built with no code that this GPU can run.
struct NoKernels : Error {
  using Error::Error;
};

/// Makes a GPU current for as long as it lives. Launches and allocations go to the current one.
class OnDevice {
 public:
  explicit OnDevice(int ordinal);
  OnDevice(const OnDevice&) = delete;
  OnDevice& operator=(const OnDevice&) = delete;
  ~OnDevice();

 private:
  int previous_ = 0;
  int current_;
};

detail::Owned<cudaEvent_t> make_event(int ordinal, unsigned flags);

int attribute_of(int ordinal, cudaDeviceAttr which);

/// Reports what a scenario's own launches, which return nothing, have left behind.
void check_direct_calls();

/// Compares what a device's kernels say they read with what they were asked to read.
class detail::Checks {
 public:
  explicit Checks(const Device& device);

  /// The tally to hand to a kernel that will check this many elements.
  kernels::Tally* expect(std::size_t elements);

  /// The device must be idle. Throws DataError.
  void settle();

 private:
  const Device* device_;
  Allocation tally_;
  unsigned long long expected_ = 0;
  bool pending_ = false;
};

}  // namespace umgate
