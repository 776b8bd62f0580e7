// The runtime's calls that steer managed memory: prefetch, advice, attachment and discard, and
// the one that reads the hints back.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "residency.hpp"
#include "runtime.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

using namespace umgate::simulator;

namespace {

constexpr double call_seconds = 3e-6;
constexpr double prefetch_setup_seconds = 2e-6;

bool steerable(const Span& span) {
  if (span.bytes == 0) return false;
  if (span.owner) return span.is(Kind::managed) && !span.overruns();
  return pageable_access() && is_mapped(span);
}

Processor processor_of(cudaMemLocation location) {
  return location.type == cudaMemLocationTypeDevice ? location.id : host;
}

cudaError_t check_location(cudaMemLocation location) {
  switch (location.type) {
    case cudaMemLocationTypeDevice:
      return machine().has_gpu(location.id) && machine().concurrent() ? cudaSuccess
                                                                      : cudaErrorInvalidDevice;
    case cudaMemLocationTypeHostNuma:
      return location.id == 0 ? cudaSuccess : cudaErrorInvalidValue;
    case cudaMemLocationTypeHost:
    case cudaMemLocationTypeHostNumaCurrent:
      return cudaSuccess;
    default:
      return cudaErrorInvalidValue;
  }
}

cudaError_t check_prefetch(const Span& span, cudaMemLocation location) {
  if (!machine().concurrent()) return cudaErrorInvalidDevice;
  return steerable(span) ? check_location(location) : cudaErrorInvalidValue;
}

std::span<Chunk> chunks_of(const Span& span) {
  return std::span(span.owner->chunks)
      .subspan(span.first_chunk(), span.end_chunk() - span.first_chunk());
}

void queue_prefetch(Stream& stream, const Span& span, Processor to, bool discard_first) {
  forbid_while_held("a prefetch");
  spend(call_seconds * faults().slow_prefetch);
  if (faults().prefetch_lost) return;
  if (span.is(Kind::managed)) {
    for (Chunk& chunk : chunks_of(span)) chunk.last_prefetch = to;
  }
  Work work{.engines = to == host ? engine::copy_out : engine::copy_in};
  work.run = [=] {
    const Span owned = adopt(span);
    const double discarding = discard_first ? discard(owned) : 0;
    return prefetch_setup_seconds * faults().slow_prefetch + discarding + prefetch(owned, to);
  };
  if (discard_first) work.writes = {span};
  enqueue(stream, std::move(work));
}

cudaError_t prefetch_call(const void* pointer, std::size_t bytes, cudaMemLocation location,
                          unsigned flags, cudaStream_t handle) {
  trace::call("cudaMemPrefetchAsync");
  return api(Needs::context, [&] {
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return cudaErrorInvalidResourceHandle;
    const Span span = span_of(pointer, bytes);
    const cudaError_t status = flags == 0 ? check_prefetch(span, location) : cudaErrorInvalidValue;
    if (status == cudaSuccess) queue_prefetch(*stream, span, processor_of(location), false);
    return status;
  });
}

[[maybe_unused]] cudaError_t batch_call(void** pointers, std::size_t* sizes, std::size_t count,
                                        cudaMemLocation* locations, std::size_t* starts,
                                        std::size_t location_count, unsigned long long flags,
                                        cudaStream_t handle, bool discards) {
  return api(Needs::context, [&] {
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return cudaErrorInvalidResourceHandle;
    if (pointers == nullptr || sizes == nullptr || locations == nullptr || starts == nullptr ||
        stream->is_null || flags != 0 || location_count == 0 || starts[0] != 0) {
      return cudaErrorInvalidValue;
    }
    // The module has no call to discard before 580.65 (uvm_ioctl.h).
    if (discards && machine().branch() < 580) return cudaErrorNotSupported;
    if (!discards) spend(call_seconds * faults().slow_batch);
    std::vector<Processor> targets;
    for (std::size_t group = 0; group < location_count; ++group) {
      const std::size_t end = group + 1 < location_count ? starts[group + 1] : count;
      if (end <= starts[group] || end > count) return cudaErrorInvalidValue;
      for (std::size_t i = starts[group]; i < end; ++i) {
        const cudaError_t status = check_prefetch(span_of(pointers[i], sizes[i]), locations[group]);
        if (status != cudaSuccess) return status;
        targets.push_back(processor_of(locations[group]));
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      queue_prefetch(*stream, span_of(pointers[i], sizes[i]), targets[i], discards);
    }
    return cudaSuccess;
  });
}

cudaError_t check_advice(cudaMemoryAdvise advice, cudaMemLocation location) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
    case cudaMemAdviseUnsetPreferredLocation:
      return cudaSuccess;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      if (location.type > cudaMemLocationTypeHost) return cudaErrorInvalidValue;
      [[fallthrough]];
    case cudaMemAdviseSetPreferredLocation:
      return check_location(location);
  }
  return cudaErrorInvalidValue;
}

cudaError_t advise_call(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
                        cudaMemLocation location) {
  trace::call("cudaMemAdvise");
  return api(Needs::context, [&] {
    const Span span = span_of(pointer, bytes);
    const cudaError_t status =
        steerable(span) ? check_advice(advice, location) : cudaErrorInvalidValue;
    if (status != cudaSuccess) return status;
    const bool unsets = advice == cudaMemAdviseUnsetReadMostly ||
                        advice == cudaMemAdviseUnsetPreferredLocation ||
                        advice == cudaMemAdviseUnsetAccessedBy;
    if (unsets ? faults().advice_sticks : faults().advice_lost) return cudaSuccess;
    // Advice takes no stream, so work that has started by now must not see it.
    has_finished(nullptr);
    advise(adopt(span), advice, processor_of(location));
    if (faults().advice_moves && advice == cudaMemAdviseSetPreferredLocation) {
      spend(prefetch(adopt(span), processor_of(location)));
    }
    spend(call_seconds);
    return cudaSuccess;
  });
}

// An attribute has a value only where all of the range agrees. Empty for one that is not simulated.
std::optional<std::vector<int>> range_attribute(const Span& span, cudaMemRangeAttribute which) {
  static_assert(host == cudaCpuDeviceId && nowhere == cudaInvalidDeviceId);
  const auto chunks = chunks_of(span);
  const auto common = [&](Processor Chunk::*field) {
    const auto agrees = [&](const Chunk& chunk) { return chunk.*field == chunks.front().*field; };
    return std::vector{std::ranges::all_of(chunks, agrees) ? chunks.front().*field : nowhere};
  };
  switch (which) {
    case cudaMemRangeAttributeReadMostly:
      return std::vector{std::ranges::all_of(chunks, &Chunk::read_mostly) ? 1 : 0};
    case cudaMemRangeAttributePreferredLocation:
      return common(&Chunk::preferred);
    case cudaMemRangeAttributeLastPrefetchLocation:
      return common(&Chunk::last_prefetch);
    case cudaMemRangeAttributeAccessedBy: {
      std::vector<int> accessors;
      for (Processor who = host; who < machine().gpus; ++who) {
        const auto has = [&](const Chunk& chunk) { return (chunk.accessed_by & only(who)) != 0; };
        if (std::ranges::all_of(chunks, has)) accessors.push_back(who);
      }
      return accessors;
    }
    default:
      return std::nullopt;
  }
}

// Where prefetch is refused, attachment is what moves pages in bulk.
double attach(const Span& span, unsigned flags, const Stream& stream) {
  const bool single = flags == cudaMemAttachSingle;
  const bool orphaned = single && stream.destroyed;
  span.owner->attachment = orphaned ? span.owner->default_attachment : flags;
  span.owner->stream = single && !orphaned ? &stream : nullptr;
  tighten(span);
  if (single || machine().concurrent()) return 0;
  return prefetch(span, flags == cudaMemAttachHost ? host : stream.device);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are not snake_case.
extern "C" {

#if CUDART_VERSION >= 13000

cudaError_t cudaMemPrefetchAsync(const void* pointer, std::size_t bytes, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream) {
  return prefetch_call(pointer, bytes, location, flags, stream);
}

cudaError_t cudaMemAdvise(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation location) {
  return advise_call(pointer, bytes, advice, location);
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void** pointers, std::size_t* sizes,
                                                std::size_t count, cudaMemLocation* locations,
                                                std::size_t* starts, std::size_t location_count,
                                                unsigned long long flags, cudaStream_t handle) {
  trace::call("cudaMemDiscardAndPrefetchBatchAsync");
  return batch_call(pointers, sizes, count, locations, starts, location_count, flags, handle, true);
}

cudaError_t cudaMemPrefetchBatchAsync(void** pointers, std::size_t* sizes, std::size_t count,
                                      cudaMemLocation* locations, std::size_t* starts,
                                      std::size_t location_count, unsigned long long flags,
                                      cudaStream_t handle) {
  trace::call("cudaMemPrefetchBatchAsync");
  return batch_call(pointers, sizes, count, locations, starts, location_count, flags, handle,
                    false);
}

#else

cudaError_t cudaMemPrefetchAsync_v2(const void* pointer, std::size_t bytes,
                                    cudaMemLocation location, unsigned flags, cudaStream_t stream) {
  return prefetch_call(pointer, bytes, location, flags, stream);
}

cudaError_t cudaMemAdvise_v2(const void* pointer, std::size_t bytes, cudaMemoryAdvise advice,
                             cudaMemLocation location) {
  return advise_call(pointer, bytes, advice, location);
}

#endif

cudaError_t cudaMemRangeGetAttribute(void* data, std::size_t size, cudaMemRangeAttribute which,
                                     const void* pointer, std::size_t bytes) {
  trace::call("cudaMemRangeGetAttribute");
  return api(Needs::context, [&] {
    const Span span = span_of(pointer, bytes);
    const std::size_t slots = size / sizeof(int);
    const bool fits = which == cudaMemRangeAttributeAccessedBy ? slots > 0 : slots == 1;
    if (data == nullptr || !fits || size % sizeof(int) != 0) return cudaErrorInvalidValue;
    if (!span.is(Kind::managed) || !steerable(span)) return cudaErrorInvalidValue;
    auto values = range_attribute(span, which);
    if (!values) return cudaErrorInvalidValue;
    values->resize(slots, cudaInvalidDeviceId);
    std::ranges::copy(*values, static_cast<int*>(data));
    spend(call_seconds);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, std::size_t bytes,
                                     unsigned flags) {
  trace::call("cudaStreamAttachMemAsync");
  return api(Needs::context, [&] {
    Stream* stream = find_stream(handle);
    if (stream == nullptr) return cudaErrorInvalidResourceHandle;
    const bool valid = flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                       (flags == cudaMemAttachSingle && !stream->is_null);
    if (!valid) return cudaErrorInvalidValue;
    spend(call_seconds);
    const auto allocation = allocation_at(pointer, Kind::managed);
    if (!allocation) {
      const Span span = span_of(pointer, bytes);
      return !span.owner && steerable(span) ? cudaSuccess : cudaErrorInvalidValue;
    }
    if (bytes != 0 && bytes != allocation->bytes) return cudaErrorInvalidValue;
    enqueue(*stream, {.run = [=] { return attach(whole(allocation), flags, *stream); }});
    return cudaSuccess;
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
