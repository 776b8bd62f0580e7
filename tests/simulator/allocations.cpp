#include "allocations.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <iterator>
#include <limits>

#include "diagnostics.hpp"
#include "faults.hpp"

namespace umgate::simulator {
namespace {

struct Tables {
  Table allocations;
  Table system;
  std::uint64_t next_id = 1;
  std::size_t kept_pins = 0;
};

std::size_t chunks_in(std::size_t bytes) { return (bytes + chunk_bytes - 1) / chunk_bytes; }

// NORESERVE, because ballast of many gibibytes is allocated and never touched.
Mapping map(std::size_t bytes, int protection, int file = -1) {
  const int flags = MAP_NORESERVE | (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED);
  void* address = mmap(nullptr, bytes, protection, flags, file, 0);
  return {address == MAP_FAILED ? nullptr : static_cast<std::byte*>(address), Unmap{bytes}};
}

bool map_views(Allocation& allocation) {
  constexpr int open = PROT_READ | PROT_WRITE;
  const std::size_t bytes = chunks_in(allocation.bytes) * chunk_bytes;
  if (allocation.guarded()) {
    const int file = memfd_create("umgate-simulator", MFD_CLOEXEC);
    if (file < 0) return false;
    if (ftruncate(file, static_cast<off_t>(bytes)) == 0) {
      allocation.address_mapping = map(bytes, open, file);
      allocation.backing_mapping = map(bytes, open, file);
    }
    close(file);
  } else {
    allocation.backing_mapping = map(bytes, open);
    if (allocation.backing_mapping) madvise(allocation.backing_mapping.get(), bytes, MADV_HUGEPAGE);
    if (allocation.kind == Kind::device) allocation.address_mapping = map(bytes, PROT_NONE);
  }
  allocation.backing = allocation.backing_mapping.get();
  allocation.address = allocation.ordinary ? allocation.backing : allocation.address_mapping.get();
  return allocation.address != nullptr && allocation.backing != nullptr;
}

// The first entry that ends after `address`.
Table::const_iterator reaching(const Table& table, const std::byte* address) {
  const auto next = table.upper_bound(address);
  if (next == table.begin()) return next;
  const auto previous = std::prev(next);
  return address < previous->first + previous->second->bytes ? previous : next;
}

std::shared_ptr<Allocation> containing(const Table& table, const std::byte* address) {
  const auto entry = reaching(table, address);
  return entry != table.end() && entry->first <= address ? entry->second : nullptr;
}

std::vector<std::shared_ptr<Allocation>> take_system_ranges(const std::byte* address,
                                                            std::size_t bytes) {
  Table& table = lasting<Tables>().system;
  std::vector<std::shared_ptr<Allocation>> taken;
  for (auto entry = reaching(table, address);
       entry != table.end() && entry->first < address + bytes; entry = table.erase(entry)) {
    taken.push_back(entry->second);
  }
  return taken;
}

}  // namespace

void Unmap::operator()(std::byte* address) const { munmap(address, bytes); }

const Table& allocations() { return lasting<Tables>().allocations; }

const Table& system_ranges() { return lasting<Tables>().system; }

std::shared_ptr<Allocation> allocate(Kind kind, std::size_t bytes, int device, void* existing) {
  auto allocation = std::make_shared<Allocation>();
  allocation->kind = kind;
  allocation->id = lasting<Tables>().next_id++;
  allocation->device = device;
  allocation->bytes = bytes;
  allocation->ordinary =
      faults().pinned_is_pageable && (kind == Kind::pinned || kind == Kind::registered);
  if (existing != nullptr) {
    allocation->address = allocation->backing = static_cast<std::byte*>(existing);
  } else if (!map_views(*allocation)) {
    return nullptr;
  }
  if (allocation->guarded()) allocation->chunks.resize(chunks_in(bytes));
  // free() and munmap() go unseen, so a system range may linger at a reused address.
  take_system_ranges(allocation->address, bytes);
  lasting<Tables>().allocations[allocation->address] = allocation;
  return allocation;
}

void release(const Allocation& allocation) {
  const std::byte* const address = allocation.address;
  lasting<Tables>().allocations.erase(address);
}

std::size_t& kept_pins() { return lasting<Tables>().kept_pins; }

std::shared_ptr<Allocation> allocation_at(const void* pointer, Kind kind) {
  const auto entry = allocations().find(static_cast<const std::byte*>(pointer));
  return entry != allocations().end() && entry->second->kind == kind ? entry->second : nullptr;
}

bool overlaps_allocation(const void* pointer, std::size_t bytes) {
  const auto* address = static_cast<const std::byte*>(pointer);
  const auto entry = reaching(allocations(), address);
  return entry != allocations().end() && entry->first < address + bytes;
}

bool in_system_range(const void* pointer) {
  return containing(system_ranges(), static_cast<const std::byte*>(pointer)) != nullptr;
}

Span span_of(const void* pointer, std::size_t bytes) {
  auto* address = static_cast<std::byte*>(const_cast<void*>(pointer));
  auto owner = containing(allocations(), address);
  if (owner && owner->ordinary) owner = nullptr;
  return {std::move(owner), address, bytes};
}

Span whole(const std::shared_ptr<Allocation>& allocation) {
  return {allocation, allocation->address, allocation->bytes};
}

bool is_mapped(const Span& span) {
  if (span.address == nullptr || span.bytes > std::numeric_limits<std::size_t>::max() / 2) {
    return false;
  }
  const std::size_t lead =
      reinterpret_cast<std::uintptr_t>(span.address) % static_cast<std::size_t>(getpagesize());
  return msync(span.address - lead, span.bytes + lead, MS_ASYNC) == 0;
}

Span adopt(Span span) {
  if (span.owner) return span;
  span.owner = containing(system_ranges(), span.address);
  if (span.owner && !span.overruns()) return span;

  // The true extent of such memory is unknown, so ranges that overlap grow into one.
  const auto parts = take_system_ranges(span.address, span.bytes);
  std::byte* begin = span.address;
  std::byte* end = span.address + span.bytes;
  for (const auto& part : parts) {
    begin = std::min(begin, part->address);
    end = std::max(end, part->address + part->bytes);
  }
  auto range = std::make_shared<Allocation>();
  range->id = lasting<Tables>().next_id++;
  range->address = range->backing = begin;
  range->bytes = static_cast<std::size_t>(end - begin);
  range->chunks.resize(chunks_in(range->bytes), Chunk{.copies = only(host)});
  for (const auto& part : parts) {
    const auto first = (part->address - begin) / static_cast<std::ptrdiff_t>(chunk_bytes);
    std::copy(part->chunks.begin(), part->chunks.end(), range->chunks.begin() + first);
  }
  lasting<Tables>().system[begin] = span.owner = range;
  return span;
}

void maybe_corrupt(std::byte* data, std::size_t bytes) {
  if (!faults().corrupt || bytes < 4096) return;
  // High in the mantissa, where rounding cannot hide it; a count, since two flips would cancel.
  data[2] = static_cast<std::byte>(std::to_integer<unsigned>(data[2]) + 1);
}

}  // namespace umgate::simulator
