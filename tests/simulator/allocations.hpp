#pragma once

// The table of all memory that the simulator knows, and the bytes behind it.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "thrashing.hpp"
#include "timing.hpp"

namespace umgate::simulator {

struct Stream;

/// The unit of residency and protection. Trapping every 4 KiB page would be too slow.
inline constexpr std::size_t chunk_bytes = std::size_t{64} << 10U;

/// A set of processors.
using Processors = unsigned;
constexpr Processors only(Processor processor) {
  return 1U << static_cast<unsigned>(processor + 1);
}

enum class Protection : std::uint8_t { none, read, write };

struct Chunk {
  Processors copies = 0;  ///< Empty while unbacked; several while duplicated.
  Processors mapped = 0;  ///< Those that have already faulted a remote mapping in.
  Processors accessed_by = 0;
  Processor preferred = nowhere;
  Processor last_prefetch = nowhere;  ///< What was last asked for, whatever came of it.
  bool read_mostly = false;
  std::uint64_t last_use = 0;
  Thrashing thrashing{};

  Protection protection = Protection::write;
  bool unpaid = false;   ///< The host's next access inside a range costs time.
  bool excused = false;  ///< The host uses bytes here that no pending write covers.
  unsigned pending_writes = 0;

  bool on(Processor processor) const { return (copies & only(processor)) != 0; }
  bool duplicated() const { return (copies & (copies - 1)) != 0; }

  /// A processor with a copy; the host where it has one.
  Processor home() const { return copies == 0 ? nowhere : __builtin_ctz(copies) - 1; }
};

enum class Kind : std::uint8_t { device, managed, pinned, registered, system };

struct Unmap {
  std::size_t bytes;
  void operator()(std::byte* address) const;
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

struct Allocation {
  Kind kind = Kind::system;
  std::uint64_t id = 0;
  int device = 0;
  std::size_t bytes = 0;
  std::byte* address = nullptr;  ///< The caller's view, which page protection guards.
  std::byte* backing = nullptr;  ///< The simulator's view of the same bytes, always open.
  Mapping address_mapping;
  Mapping backing_mapping;
  bool write_combined = false;
  bool portable = false;
  bool ordinary = false;  ///< Said to be pinned, and not so.
  std::vector<Chunk> chunks;

  // Stream attachment, which matters only on a limited platform.
  unsigned attachment = 0;
  unsigned default_attachment = 0;
  const Stream* stream = nullptr;

  /// Offsets and lengths that queued, unsynchronized work writes.
  std::vector<std::pair<std::size_t, std::size_t>> pending_writes;

  bool migrates() const { return kind == Kind::managed || kind == Kind::system; }
  bool guarded() const { return kind == Kind::managed || (kind == Kind::pinned && !ordinary); }
  std::size_t length_of(std::size_t chunk) const {
    return std::min(chunk_bytes, bytes - chunk * chunk_bytes);
  }
};

/// A caller's range of bytes. Without an owner it is plain host memory.
struct Span {
  std::shared_ptr<Allocation> owner;
  std::byte* address = nullptr;
  std::size_t bytes = 0;

  std::size_t offset() const { return static_cast<std::size_t>(address - owner->address); }
  std::byte* backing() const { return owner ? owner->backing + offset() : address; }
  bool overruns() const { return owner && bytes > owner->bytes - offset(); }
  bool is(Kind kind) const { return owner && owner->kind == kind; }
  std::size_t first_chunk() const { return offset() / chunk_bytes; }
  std::size_t end_chunk() const { return (offset() + bytes + chunk_bytes - 1) / chunk_bytes; }
};

using Table = std::map<const std::byte*, std::shared_ptr<Allocation>>;

/// What CUDA allocated or registered, by address.
const Table& allocations();

/// Ranges of plain host memory that a kernel, a prefetch or advice has named.
const Table& system_ranges();

/// Null when the host has no room. `existing` is the memory to register.
std::shared_ptr<Allocation> allocate(Kind kind, std::size_t bytes, int device,
                                     void* existing = nullptr);
void release(const Allocation& allocation);

/// Bytes that the kernel still counts as pinned, though they were freed.
std::size_t& kept_pins();

/// The allocation of that kind which starts exactly at `pointer`, or null.
std::shared_ptr<Allocation> allocation_at(const void* pointer, Kind kind);

bool overlaps_allocation(const void* pointer, std::size_t bytes);
bool in_system_range(const void* pointer);

Span span_of(const void* pointer, std::size_t bytes);
Span whole(const std::shared_ptr<Allocation>& allocation);

/// Whether the operating system has memory at an ownerless span.
bool is_mapped(const Span& span);

/// Gives an ownerless span a system range as its owner, so that its pages can move.
Span adopt(Span span);

/// Under the `corrupt` fault, changes the first element of anything from 4 KiB up.
void maybe_corrupt(std::byte* data, std::size_t bytes);

}  // namespace umgate::simulator
