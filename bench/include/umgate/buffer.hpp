#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include <umgate/device.hpp>
#include <umgate/pattern.hpp>

namespace umgate {

enum class Memory {
  device,
  pinned,
  portable,        ///< Pinned for every context.
  write_combined,  ///< Pinned, and not cached by the CPU.
  registered,      ///< Ordinary memory, pinned afterwards.
  pageable,        ///< Ordinary memory. Only copies and the host may touch it.
  // These migrate, and count towards the managed limit.
  managed,
  system_malloc,  ///< From the C library, for kernels under HMM or ATS.
  system_mmap,    ///< From the kernel, likewise.
};

enum class Place { host, gpu, peer };

enum class Advice { read_mostly, preferred_location, accessed_by };

/// Floats in 4 KiB. A pass with this stride touches every page, whatever the page size.
inline constexpr std::size_t page_stride = 4096 / sizeof(float);

/// A pass over a buffer that checks what it reads.
struct Pass {
  Pattern expected;
  std::size_t stride = 1;
  /// Written over each element that was read.
  std::optional<Pattern> replacement = std::nullopt;
};

/// Throws Skip unless the host is known to have this many bytes to spare.
void require_host_memory(std::size_t bytes);

/// The bytes that the kernel counts as pinned for all processes together, if it says.
std::optional<double> pinned_host_memory();

namespace detail {
using Allocation = std::unique_ptr<void, std::function<void(void*)>>;
}

/// What buffers of every element type share: their memory, and the calls that move its pages. A
/// call that takes no stream uses the device's.
class UntypedBuffer {
 public:
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * element_bytes_; }
  [[nodiscard]] Memory memory() const { return memory_; }
  [[nodiscard]] Device& device() const { return *device_; }

  /// Drops all advice, puts every page there and waits: the state from which a sample starts.
  void move_to(Place place);
  /// Queues a prefetch, and no more.
  void prefetch(Place place) { prefetch(place, device_->stream()); }
  void prefetch(Place place, const Stream& stream);
  /// Queues one call that prefetches all of them, on the first one's device. It needs CUDA 13.
  static void prefetch_batch(const std::vector<UntypedBuffer*>& buffers, Place place);
  /// Queues a prefetch that gives up the contents. It needs CUDA 13, and a view must cover whole
  /// pages.
  void discard_and_prefetch(Place place);
  void advise(Advice advice, Place place);
  /// Queues an attachment to the host, or to every GPU: what limited platforms have for a prefetch.
  /// CUDA attaches whole allocations only.
  void attach(Place place);

  /// The kind of memory that CUDA takes the element at `index` to be.
  [[nodiscard]] cudaMemoryType classify(std::size_t index) const;

 protected:
  UntypedBuffer(Device& device, Memory memory, std::size_t count, std::size_t element_bytes);
  UntypedBuffer(Device& device, void* data, std::optional<Memory> memory, std::size_t count,
                std::size_t element_bytes);

  [[nodiscard]] void* address() const { return allocation_.get(); }
  [[nodiscard]] void* device_address() const;
  void copy_elements(const UntypedBuffer& source, const Stream& stream, std::size_t first,
                     std::size_t count);
  /// Copies `count` elements between this buffer and ordinary memory, and waits.
  void copy_whole(void* to, const void* from, std::size_t count) const;

 private:
  void map_for_kernels();
  [[nodiscard]] cudaMemLocation location_for_hint(Place place) const;

  Device* device_;
  Memory memory_;
  std::size_t count_;
  std::size_t element_bytes_;
  bool is_view_;
  detail::Allocation allocation_;
  void* device_address_ = nullptr;
  std::vector<std::pair<Advice, Place>> advice_;
};

/// An array of any trivial type, in memory that umgate allocates or in a view of yours.
template <typename T>
class BufferOf : public UntypedBuffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  /// Untouched memory. Throws Skip if there is too little, or the managed limit forbids it.
  BufferOf(Device& device, Memory memory, std::size_t count)
      : UntypedBuffer(device, memory, count, sizeof(T)) {}
  /// As many elements as fit in `--size`.
  BufferOf(Device& device, Memory memory) : BufferOf(device, memory, device.bytes() / sizeof(T)) {}
  /// A view of memory that stays yours, and must outlive it. CUDA is asked what kind of memory it
  /// is. It takes ordinary memory for `pageable`, so say `system_malloc` if kernels are to touch
  /// it. A view of memory that migrates counts towards the managed limit.
  BufferOf(Device& device, T* data, std::size_t count, std::optional<Memory> memory = std::nullopt)
      : UntypedBuffer(device, data, memory, count, sizeof(T)) {}

  /// For the host and for copies.
  [[nodiscard]] T* data() const { return static_cast<T*>(address()); }
  /// For kernels. Throws for pageable memory.
  [[nodiscard]] T* device_data() const { return static_cast<T*>(device_address()); }

  /// Queues a copy of all of `source`, or of `count` elements from index `first` in both.
  void copy_from(const BufferOf& source) { copy_from(source, device().stream()); }
  void copy_from(const BufferOf& source, const Stream& stream) {
    copy_elements(source, stream, 0, count());
  }
  void copy_from(const BufferOf& source, const Stream& stream, std::size_t first,
                 std::size_t count) {
    copy_elements(source, stream, first, count);
  }

  /// Sets every element and waits, whatever the kind of memory.
  void assign(const std::vector<T>& values) { copy_whole(data(), values.data(), values.size()); }
  /// Waits for the GPU and returns every element, whatever the kind of memory.
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(count());
    copy_whole(values.data(), data(), values.size());
    return values;
  }
};

/// An array of floats, which can also hold a pattern and check it.
class Buffer : public BufferOf<float> {
 public:
  using BufferOf::BufferOf;
  /// Of the size that `--size` gives, and filled.
  Buffer(Device& device, Memory memory, Pattern pattern);

  /// Fills it and waits. Memory that migrates is first touched by the host.
  void fill(Pattern pattern);
  /// Checks every element, throws DataError for a wrong one, and leaves poison.
  void verify(Pattern expected);

  void fill_on_host(Pattern pattern);
  /// Throws DataError at once.
  void read_on_host(const Pass& pass);
  /// These two queue a kernel. Wrong data is reported after the sample.
  void fill_on_gpu(Pattern pattern);
  void read_on_gpu(const Pass& pass) { read_on_gpu(pass, device().stream()); }
  void read_on_gpu(const Pass& pass, const Stream& stream);
};

}  // namespace umgate
