// The calls that move a buffer's pages, or say where they belong.

#include <cuda_runtime.h>
#include <unistd.h>

#include <cstdint>
#include <utility>
#include <vector>

#include <umgate/buffer.hpp>

#include "cuda/allocate.hpp"
#include "cuda/runtime.hpp"
#include "cuda/stream_clock.hpp"

namespace umgate {
namespace {

struct AdviceCalls {
  cudaMemoryAdvise set;
  cudaMemoryAdvise unset;
};

AdviceCalls calls_for(Advice advice) {
  switch (advice) {
    case Advice::read_mostly:
      return {cudaMemAdviseSetReadMostly, cudaMemAdviseUnsetReadMostly};
    case Advice::preferred_location:
      return {cudaMemAdviseSetPreferredLocation, cudaMemAdviseUnsetPreferredLocation};
    default:
      return {cudaMemAdviseSetAccessedBy, cudaMemAdviseUnsetAccessedBy};
  }
}

}  // namespace

// Every hint starts here, so none reaches CUDA for memory from outside the managed limit.
cudaMemLocation UntypedBuffer::location_for_hint(Place place) const {
  if (!migrates(memory_)) throw Error("only managed and system memory can be moved or advised");
  about_to_block();
  cudaMemLocation location{};
  location.type = place == Place::host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  if (place != Place::host) {
    location.id = (place == Place::gpu ? *device_ : device_->peer()).ordinal();
  }
  return location;
}

void UntypedBuffer::prefetch(Place place, const Stream& stream) {
  const cudaMemLocation location = location_for_hint(place);
  check(cudaMemPrefetchAsync(address(), bytes(), location, 0, stream.get()),
        "cudaMemPrefetchAsync");
}

void UntypedBuffer::prefetch_batch(const std::vector<UntypedBuffer*>& buffers, Place place) {
  if (buffers.empty()) return;
  std::vector<void*> pointers;
  std::vector<std::size_t> sizes;
  std::vector<cudaMemLocation> locations;
  for (const UntypedBuffer* buffer : buffers) {
    locations.push_back(buffer->location_for_hint(place));
    pointers.push_back(buffer->address());
    sizes.push_back(buffer->bytes());
  }
#if CUDART_VERSION >= 13000
  std::size_t first_entry = 0;
  check_supported(
      cudaMemPrefetchBatchAsync(pointers.data(), sizes.data(), sizes.size(), locations.data(),
                                &first_entry, 1, 0, buffers.front()->device_->stream().get()),
      "cudaMemPrefetchBatchAsync");
#else
  throw Skip("needs a build with CUDA 13");
#endif
}

void UntypedBuffer::advise(Advice advice, Place place) {
  const cudaMemLocation location = location_for_hint(place);
  check(cudaMemAdvise(address(), bytes(), calls_for(advice).set, location), "cudaMemAdvise");
  advice_.emplace_back(advice, place);
}

void UntypedBuffer::move_to(Place place) {
  device_->synchronize();
  // Advice outlives a prefetch, and under it a prefetch may copy pages or leave them mapped.
  for (const auto& [advice, where] : std::exchange(advice_, {})) {
    check(cudaMemAdvise(address(), bytes(), calls_for(advice).unset, location_for_hint(where)),
          "cudaMemAdvise");
  }
  if (device_->attribute(cudaDevAttrConcurrentManagedAccess) != 0) {
    prefetch(place);
    device_->stream().synchronize();
  }
  if (place != Place::host) return;
  // After a prefetch that worked, these reads find their pages at home. After one that did nothing
  // they fetch them, so that a broken prefetch cannot leave the next "prefetched" arm resident.
  const auto* contents = static_cast<const volatile char*>(address());
  for (std::size_t i = 0; i < bytes(); i += page_stride * sizeof(float)) {
    [[maybe_unused]] const char touched = contents[i];
  }
}

void UntypedBuffer::attach(Place place) {
  const bool to_host = location_for_hint(place).type == cudaMemLocationTypeHost;
  check(cudaStreamAttachMemAsync(device_->stream().get(), address(), 0,
                                 to_host ? cudaMemAttachHost : cudaMemAttachGlobal),
        "cudaStreamAttachMemAsync");
}

void UntypedBuffer::discard_and_prefetch(Place place) {
  [[maybe_unused]] cudaMemLocation location = location_for_hint(place);
  const auto page = static_cast<std::size_t>(getpagesize());
  if (is_view_ &&
      (reinterpret_cast<std::uintptr_t>(address()) % page != 0 || bytes() % page != 0)) {
    throw Error("a view must cover whole pages to be discarded, or data beside it could be lost");
  }
#if CUDART_VERSION >= 13000
  void* pointer = address();
  // Unlike a prefetch, a discard is not promised to round to pages.
  std::size_t size = is_view_ ? bytes() : whole_blocks(bytes());
  std::size_t first_entry = 0;
  check_supported(cudaMemDiscardAndPrefetchBatchAsync(&pointer, &size, 1, &location, &first_entry,
                                                      1, 0, device_->stream().get()),
                  "cudaMemDiscardAndPrefetchBatchAsync (it needs a kernel module of 580.65)");
#else
  throw Skip("needs a build with CUDA 13");
#endif
}

}  // namespace umgate
