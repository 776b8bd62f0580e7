#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include <umgate/buffer.hpp>

namespace umgate {

/// The most bytes of managed and system memory that the process may hold at once. It is 0 until
/// this is called, so that no path can allocate before the limit is known. Work that exceeds a
/// limit which the user has `given` is left out; work that exceeds the machine's is skipped.
void set_managed_limit(std::size_t bytes, bool given);

/// The reason for which whatever needs managed memory is skipped at a limit of 0.
inline constexpr const char* managed_limit_is_zero =
    "the managed limit is 0 (--managed-limit, UMGATE_MANAGED_LIMIT)";

/// Whether memory of this kind migrates, and so counts towards the limit.
bool migrates(Memory memory);

/// The length of an allocation that migrates: whole blocks, as the driver keeps them.
std::size_t whole_blocks(std::size_t bytes);

/// Every allocation that umgate makes. Throws Skip if memory is short or the limit forbids it.
detail::Allocation allocate(int ordinal, Memory memory, std::size_t bytes);

/// Stands for the user's own memory, and never releases it. Memory that migrates counts towards the
/// limit meanwhile, and this throws as `allocate` does.
detail::Allocation borrow(int ordinal, Memory memory, void* data, std::size_t bytes);

/// The `use_count` of the result is how many of the allocations and views that were made since the
/// last call are still alive.
std::weak_ptr<const void> end_generation();

/// Pinned blocks that one scenario has finished with, for the next one in the same process. Pinning
/// a buffer takes as long as thirty copies of it.
class PinnedSpares {
 public:
  /// While `work` runs, plain pinned buffers of `bytes` are taken from the spares and released into
  /// them. It is for setting a scenario up and down: an arm may be timing the pinning itself.
  void serve(std::size_t bytes, const std::function<void()>& work);

 private:
  std::size_t bytes_ = 0;
  std::vector<detail::Allocation> blocks_;
};

}  // namespace umgate
