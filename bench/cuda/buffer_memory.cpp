// A buffer's memory, whatever its elements: how it is obtained, addressed and copied.

#include <fmt/format.h>

#include <cstddef>
#include <limits>

#include <umgate/buffer.hpp>

#include "cuda/allocate.hpp"
#include "cuda/stream_clock.hpp"

namespace umgate {
namespace {

bool is_pinned(Memory memory) {
  return memory != Memory::device && memory != Memory::pageable && !migrates(memory);
}

std::size_t checked_bytes(std::size_t count, std::size_t element_bytes) {
  if (count == 0) throw Error("a buffer needs at least one element");
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element_bytes) {
    throw Error(fmt::format("no memory can hold a buffer of {} elements", count));
  }
  return count * element_bytes;
}

cudaPointerAttributes attributes_at(const void* data, std::size_t offset) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, static_cast<const char*>(data) + offset),
        "cudaPointerGetAttributes");
  return attributes;
}

// CUDA tells four kinds of memory apart. This gives the one that stands for each.
Memory plainest(cudaMemoryType type) {
  if (type == cudaMemoryTypeDevice) return Memory::device;
  if (type == cudaMemoryTypeManaged) return Memory::managed;
  return type == cudaMemoryTypeHost ? Memory::pinned : Memory::pageable;
}

Memory plainest(Memory memory) {
  if (memory == Memory::system_malloc || memory == Memory::system_mmap) return Memory::pageable;
  return is_pinned(memory) ? Memory::pinned : memory;
}

// A claim is checked, or managed memory could pass the managed limit under another name.
Memory memory_of_view(const Device& device, const void* data, std::size_t bytes,
                      std::optional<Memory> claimed) {
  if (data == nullptr) throw Error("a view needs a pointer that is not null");
  const cudaPointerAttributes first = attributes_at(data, 0);
  const Memory found = plainest(first.type);
  if (attributes_at(data, bytes - 1).type != first.type) {
    throw Error("a view runs past the end of its allocation");
  }
  if (claimed && plainest(*claimed) != found) {
    throw Error("a view names another kind of memory than CUDA takes its pointer to be");
  }
  if (found == Memory::device && first.device != device.ordinal()) {
    throw Error(fmt::format("a view for GPU {} points into the memory of GPU {}", device.ordinal(),
                            first.device));
  }
  return claimed.value_or(found);
}

}  // namespace

UntypedBuffer::UntypedBuffer(Device& device, Memory memory, std::size_t count,
                             std::size_t element_bytes)
    : device_(&device),
      memory_(memory),
      count_(count),
      element_bytes_(element_bytes),
      is_view_(false),
      allocation_(allocate(device.ordinal(), memory, checked_bytes(count, element_bytes))) {
  map_for_kernels();
}

UntypedBuffer::UntypedBuffer(Device& device, void* data, std::optional<Memory> memory,
                             std::size_t count, std::size_t element_bytes)
    : device_(&device),
      memory_(memory_of_view(device, data, checked_bytes(count, element_bytes), memory)),
      count_(count),
      element_bytes_(element_bytes),
      is_view_(true),
      allocation_(borrow(device.ordinal(), memory_, data, bytes())) {
  map_for_kernels();
}

void UntypedBuffer::map_for_kernels() {
  device_address_ = address();
  if (!is_pinned(memory_)) return;
  // Memory that only seems pinned copies correctly and slowly, and would pass for a slow link.
  if (classify(0) == cudaMemoryTypeUnregistered) {
    throw Error("memory that CUDA agreed to pin is not pinned, so copies of it would be pageable");
  }
  check(cudaHostGetDevicePointer(&device_address_, address(), 0), "cudaHostGetDevicePointer");
}

void* UntypedBuffer::device_address() const {
  if (memory_ == Memory::pageable) throw Error("a kernel may not touch pageable memory");
  return device_address_;
}

cudaMemoryType UntypedBuffer::classify(std::size_t index) const {
  return attributes_at(address(), index * element_bytes_).type;
}

void UntypedBuffer::copy_elements(const UntypedBuffer& source, const Stream& stream,
                                  std::size_t first, std::size_t count) {
  if (first + count > count_ || first + count > source.count_) {
    throw Error("a copy runs past the end of a buffer");
  }
  // Only a copy between one GPU and pinned memory is sure to return at once.
  const bool asynchronous = (memory_ == Memory::device && is_pinned(source.memory_)) ||
                            (source.memory_ == Memory::device && is_pinned(memory_));
  if (!asynchronous) about_to_block();
  const std::size_t offset = first * element_bytes_;
  check(cudaMemcpyAsync(static_cast<char*>(address()) + offset,
                        static_cast<const char*>(source.address()) + offset, count * element_bytes_,
                        cudaMemcpyDefault, stream.get()),
        "cudaMemcpyAsync");
}

void UntypedBuffer::copy_whole(void* to, const void* from, std::size_t count) const {
  if (count != count_) {
    throw Error(fmt::format("a buffer of {} elements was given {}", count_, count));
  }
  device_->synchronize();
  check(cudaMemcpyAsync(to, from, bytes(), cudaMemcpyDefault, device_->stream().get()),
        "cudaMemcpyAsync");
  device_->stream().synchronize();
}

}  // namespace umgate
