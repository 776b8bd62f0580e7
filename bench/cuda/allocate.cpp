#include "cuda/allocate.hpp"

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>

#include "cuda/host.hpp"
#include "cuda/runtime.hpp"
#include "cuda/stream_clock.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

using detail::Allocation;

// The driver keeps its state in blocks of this size. Two buffers must not share one.
constexpr std::size_t driver_block = 2U << 20U;

std::size_t managed_limit = 0;
bool managed_limit_was_given = false;
std::size_t managed_bytes = 0;

// Set only inside PinnedSpares::serve.
std::vector<Allocation>* spare_blocks = nullptr;
std::size_t spare_bytes = 0;

// Every allocation holds a share of the generation in which it was made.
std::shared_ptr<const char>& generation() {
  static auto current = std::make_shared<const char>();
  return current;
}

[[noreturn]] void skip_for_memory(const char* call, std::size_t bytes) {
  throw Skip(std::string("needs more memory: ") + call + " could not give " + size_text(bytes));
}

void check_allocation(cudaError_t status, const char* call, std::size_t bytes) {
  if (status != cudaErrorMemoryAllocation) return check_supported(status, call);
  cudaGetLastError();
  skip_for_memory(call, bytes);
}

Allocation map_pages(std::size_t bytes) {
  void* pointer = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pointer == MAP_FAILED) skip_for_memory("mmap", bytes);
  return {pointer, [bytes](void* pages) { munmap(pages, bytes); }};
}

// It starts on a block, or the number of its huge pages would vary from process to process.
Allocation map_blocks(std::size_t bytes) {
  Allocation pages = map_pages(bytes + driver_block);
  auto unmap = pages.get_deleter();
  auto* start = static_cast<char*>(pages.release());
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  return {start + (whole_blocks(address) - address), [=](void* /*aligned*/) { unmap(start); }};
}

Allocation allocate_pinned(std::size_t bytes, unsigned flags) {
  void* pointer = nullptr;
  check_allocation(cudaHostAlloc(&pointer, bytes, flags), "cudaHostAlloc", bytes);
  return {pointer, cudaFreeHost};
}

Allocation allocate_plain_pinned(std::size_t bytes) {
  const auto served = [bytes] { return spare_blocks != nullptr && bytes == spare_bytes; };
  Allocation block;
  if (served() && !spare_blocks->empty()) {
    block = std::move(spare_blocks->back());
    spare_blocks->pop_back();
    // What the last scenario left there must not pass for this one's result.
    std::memset(block.get(), 0, bytes);
  } else {
    block = allocate_pinned(bytes, cudaHostAllocDefault);
  }
  return {block.release(), [served](void* pointer) {
            Allocation released(pointer, cudaFreeHost);
            // Freeing would have waited for the work that still uses the block.
            if (served() && cudaDeviceSynchronize() == cudaSuccess) {
              spare_blocks->push_back(std::move(released));
            }
          }};
}

Allocation allocate_registered(int ordinal, std::size_t bytes) {
  if (attribute_of(ordinal, cudaDevAttrHostRegisterSupported) == 0) {
    throw Skip("this machine refuses cudaHostRegister");
  }
  Allocation pages = map_pages(bytes);
  // The pages are there already, so a failure to pin them is a fault and no lack of memory.
  const cudaError_t status = cudaHostRegister(pages.get(), bytes, cudaHostRegisterMapped);
  if (status == cudaErrorMemoryAllocation) check(status, "cudaHostRegister");
  check_allocation(status, "cudaHostRegister", bytes);
  auto unmap = pages.get_deleter();
  return {pages.release(), [unmap](void* pointer) {
            cudaHostUnregister(pointer);
            unmap(pointer);
          }};
}

// Every buffer of memory that can migrate passes here first. Prefetch, advice, attachment and
// discard all need such a buffer, so at a limit of 0 none of them can be called.
void admit_migrating(int ordinal, Memory memory, std::size_t bytes) {
  if (managed_limit == 0 || managed_bytes + bytes > managed_limit) {
    const std::string reason =
        managed_limit == 0 ? managed_limit_is_zero
                           : "needs more than the managed limit of " + size_text(managed_limit);
    if (managed_limit_was_given) throw LeftOut(reason);
    throw Skip(reason);
  }
  const bool managed = memory == Memory::managed;
  if (attribute_of(ordinal, managed ? cudaDevAttrManagedMemory : cudaDevAttrPageableMemoryAccess) ==
      0) {
    throw Skip(managed ? "needs managed memory" : "needs HMM or ATS");
  }
}

// Counts `pages` towards the limit until they are released.
Allocation charged(Allocation pages, std::size_t bytes) {
  managed_bytes += bytes;
  auto release = pages.get_deleter();
  return {pages.release(), [release, bytes](void* pointer) {
            release(pointer);
            managed_bytes -= bytes;
          }};
}

// The only place where umgate allocates memory that can migrate.
Allocation allocate_migrating(int ordinal, Memory memory, std::size_t bytes) {
  admit_migrating(ordinal, memory, bytes);
  Allocation pages;
  if (memory == Memory::managed) {
    void* pointer = nullptr;
    check_allocation(cudaMallocManaged(&pointer, bytes, cudaMemAttachGlobal), "cudaMallocManaged",
                     bytes);
    pages = {pointer, cudaFree};
  } else if (memory == Memory::system_mmap) {
    pages = map_blocks(bytes);
  } else {
    // Whole blocks, or a migration would take the allocator's own records to the GPU.
    pages = {std::aligned_alloc(driver_block, bytes), std::free};
    if (!pages) skip_for_memory("aligned_alloc", bytes);
  }
  return charged(std::move(pages), bytes);
}

Allocation allocate_any(int ordinal, Memory memory, std::size_t bytes) {
  switch (memory) {
    case Memory::device: {
      void* pointer = nullptr;
      check_allocation(cudaMalloc(&pointer, bytes), "cudaMalloc", bytes);
      return {pointer, cudaFree};
    }
    case Memory::pinned:
      return allocate_plain_pinned(bytes);
    case Memory::portable:
      return allocate_pinned(bytes, cudaHostAllocPortable);
    case Memory::write_combined:
      return allocate_pinned(bytes, cudaHostAllocWriteCombined | cudaHostAllocMapped);
    case Memory::registered:
      return allocate_registered(ordinal, bytes);
    case Memory::pageable:
      return map_pages(bytes);
    default:
      return allocate_migrating(ordinal, memory, whole_blocks(bytes));
  }
}

}  // namespace

void set_managed_limit(std::size_t bytes, bool given) {
  managed_limit = bytes;
  managed_limit_was_given = given;
}

void require_host_memory(std::size_t bytes) {
  if (available_host_memory() < bytes)
    throw Skip("needs " + size_text(bytes) + " of free host memory");
}

std::size_t whole_blocks(std::size_t bytes) {
  return (bytes + driver_block - 1) / driver_block * driver_block;
}

bool migrates(Memory memory) {
  return memory == Memory::managed || memory == Memory::system_malloc ||
         memory == Memory::system_mmap;
}

Allocation allocate(int ordinal, Memory memory, std::size_t bytes) {
  about_to_block();
  const OnDevice scope(ordinal);
  Allocation allocation = allocate_any(ordinal, memory, bytes);
  auto release = allocation.get_deleter();
  return {allocation.release(), [release, share = generation()](void* pointer) {
            about_to_block();
            release(pointer);
          }};
}

Allocation borrow(int ordinal, Memory memory, void* data, std::size_t bytes) {
  Allocation borrowed(data, [share = generation()](void* /*data*/) {});
  if (!migrates(memory)) return borrowed;
  admit_migrating(ordinal, memory, bytes);
  return charged(std::move(borrowed), bytes);
}

std::weak_ptr<const void> end_generation() {
  return std::exchange(generation(), std::make_shared<const char>());
}

void PinnedSpares::serve(std::size_t bytes, const std::function<void()>& work) {
  if (std::exchange(bytes_, bytes) != bytes) blocks_.clear();
  spare_blocks = &blocks_;
  spare_bytes = bytes;
  try {
    work();
  } catch (...) {
    spare_blocks = nullptr;
    throw;
  }
  spare_blocks = nullptr;
}

}  // namespace umgate
