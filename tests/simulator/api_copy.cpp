// The runtime's copies, graphs of copies, and memsets. They use managed pages where those are, and
// move none.

#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <vector>

#include "capacity.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "replay.hpp"
#include "runtime.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

using namespace umgate::simulator;

namespace {

constexpr double enqueue_seconds = 2.5e-6;
constexpr double engine_seconds = 2e-6;
constexpr double node_seconds = 1e-6;

// A graph, and its executable form too: the copies that were captured, in order.
using Graph = std::vector<std::pair<Span, Span>>;
thread_local std::unique_ptr<Graph> capturing;

template <typename Handle>
cudaError_t destroy_graph(Handle handle) {
  return api(Needs::context, [&] {
    const std::unique_ptr<Graph> graph(reinterpret_cast<Graph*>(handle));
    return graph ? cudaSuccess : cudaErrorInvalidValue;
  });
}

bool usable(const Span& span) { return span.owner ? !span.overruns() : is_mapped(span); }

bool pinned(const Span& span) { return span.is(Kind::pinned) || span.is(Kind::registered); }

bool wrongly_staged(const Span& span) {
  if (!pinned(span)) return false;
  const bool flagged =
      span.is(Kind::registered) || span.owner->portable || span.owner->write_combined;
  return faults().pinned_staged || (faults().flagged_staged && flagged);
}

// `near` stands in for unbacked pages, and is the copy to use of duplicated ones.
Processor place_of(const Span& span, std::size_t offset, Processor near) {
  if (span.is(Kind::device)) return span.owner->device;
  if (!span.is(Kind::managed) || machine().integrated) return host;
  const Chunk& chunk = span.owner->chunks[(span.offset() + offset) / chunk_bytes];
  return chunk.copies == 0 || chunk.on(near) ? near : chunk.home();
}

// How far the place at `offset` is sure to reach.
std::size_t reach_of(const Span& span, std::size_t offset) {
  if (!span.is(Kind::managed)) return span.bytes - offset;
  return std::min(span.bytes - offset, chunk_bytes - (span.offset() + offset) % chunk_bytes);
}

double settle_written(const Span& span, std::size_t offset, Processor place) {
  if (!span.is(Kind::managed)) return 0;
  return set_copies(*span.owner, (span.offset() + offset) / chunk_bytes, only(place));
}

struct Copy {
  Span to;
  Span from;
  bool staged;
  bool direct_to_peer;
  double slowdown;

  std::pair<Processor, Processor> route(std::size_t offset) const {
    const Processor source = place_of(from, offset, to.is(Kind::device) ? to.owner->device : host);
    return {source, place_of(to, offset, source)};
  }

  double seconds(Processor source, Processor target, std::size_t bytes) const {
    if (source == target && source == host) return local_seconds(host, bytes);
    if (source == target) return local_seconds(source, 2 * bytes) * faults().slow_within;
    if (source != host && target != host && !direct_to_peer) {
      // The two legs overlap only in part.
      return wire_seconds(source, host, bytes) / 4 + wire_seconds(host, target, bytes);
    }
    const double rate = source == host ? machine().staging_in_rate : machine().staging_out_rate;
    const double staging = staged ? static_cast<double>(bytes) / rate * faults().slow_staging : 0;
    const double recorded = source == host ? replayed().pageable_in : replayed().pageable_out;
    return wire_seconds(source, target, bytes) + staging * recorded;
  }

  unsigned engines() const {
    const auto [source, target] = route(0);
    if (source == target) return source == host ? 0 : engine::multiprocessors;
    if (source != host && target != host && direct_to_peer) return engine::copy_peer;
    if (staged || (source != host && target != host)) return engine::copy_in | engine::copy_out;
    return source == host ? engine::copy_in : engine::copy_out;
  }

  void count(Processor source, Processor target, std::size_t bytes) const {
    if (source == target) return;
    if (source != host && target != host && !direct_to_peer) {
      trace::moved(trace::Cause::copy, source, host, bytes);
      source = host;
    }
    trace::moved(trace::Cause::copy, source, target, bytes);
  }

  double operator()() const {
    for (const Span* span : {&to, &from}) {
      if (span->owner) trace::touched(*span->owner);
    }
    const auto [first_source, first_target] = route(0);
    double total = engine_seconds * (first_source == first_target ? 1 : faults().slow_wake);
    for (std::size_t offset = 0; offset < to.bytes;) {
      const std::size_t bytes = std::min(reach_of(to, offset), reach_of(from, offset));
      const auto [source, target] = route(offset);
      count(source, target, bytes);
      total += seconds(source, target, bytes) + settle_written(to, offset, target);
      offset += bytes;
    }
    std::memmove(to.backing(), from.backing(), to.bytes);
    maybe_corrupt(to.backing(), to.bytes);
    meter(to);
    return total * slowdown;
  }
};

bool contradicts(cudaMemcpyKind kind, const Span& to, const Span& from) {
  if (kind == cudaMemcpyDefault) return false;
  const auto wrong = [](const Span& span, bool said_device) {
    return said_device ? !span.owner : span.is(Kind::device);
  };
  return wrong(to, kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice) ||
         wrong(from, kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice);
}

bool peers_reach(const Span& to, const Span& from) {
  if (!to.is(Kind::device) || !from.is(Kind::device)) return true;
  return context(to.owner->device).peer_access || context(from.owner->device).peer_access;
}

cudaError_t copy(const Span& to, const Span& from, cudaMemcpyKind kind, cudaStream_t handle,
                 bool synchronous, double call_seconds = enqueue_seconds, double slowdown = 1) {
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (kind > cudaMemcpyDefault) return cudaErrorInvalidMemcpyDirection;
  if (to.bytes == 0) return cudaSuccess;
  if (!usable(to) || !usable(from) || contradicts(kind, to, from)) return cudaErrorInvalidValue;

  if (capturing) {
    capturing->emplace_back(to, from);
    return cudaSuccess;
  }

  const bool pageable = !to.owner || !from.owner;
  const bool host_to_host = pinned(to) && pinned(from);
  const bool secretly_staged = wrongly_staged(to) || wrongly_staged(from);
  if (pageable) forbid_while_held("a pageable copy");
  const Copy job{to, from, pageable || secretly_staged, peers_reach(to, from), slowdown};
  spend(call_seconds);
  if (faults().slow_threads > 1 && pageable && syscall(SYS_gettid) != getpid()) {
    spend(job.seconds(host, stream->device, to.bytes) * (faults().slow_threads - 1));
  }
  const Ticket ticket = enqueue(*stream, {.run = job, .engines = job.engines(), .writes = {to}});

  const bool device_to_device = to.is(Kind::device) && from.is(Kind::device);
  if (pageable || host_to_host || (synchronous && !device_to_device)) return finish(ticket);
  if (secretly_staged) {
    const auto [source, target] = job.route(0);
    spend(job.seconds(source, target, to.bytes));
  }
  return cudaSuccess;
}

double set_bytes(const Span& span, int value, int device) {
  trace::touched(*span.owner);
  double seconds = engine_seconds;
  for (std::size_t offset = 0; offset < span.bytes;) {
    const std::size_t bytes = reach_of(span, offset);
    const Processor place = place_of(span, offset, device);
    seconds += settle_written(span, offset, place);
    seconds += place == device ? local_seconds(device, bytes) : wire_seconds(device, place, bytes);
    offset += bytes;
  }
  std::memset(span.backing(), value, span.bytes);
  meter(span);
  return seconds;
}

cudaError_t set(const Span& span, int value, cudaStream_t handle, bool synchronous) {
  Stream* stream = find_stream(handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (span.bytes == 0) return cudaSuccess;
  if (!span.owner || span.overruns()) return cudaErrorInvalidValue;
  spend(enqueue_seconds);
  const int device = stream->device;
  const Ticket ticket = enqueue(*stream, {.run = [=] { return set_bytes(span, value, device); },
                                          .engines = engine::multiprocessors,
                                          .writes = {span}});
  return synchronous && !span.is(Kind::device) ? finish(ticket) : cudaSuccess;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's are not snake_case.
extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  return api(Needs::context,
             [&] { return copy(span_of(to, bytes), span_of(from, bytes), kind, nullptr, true); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return api(Needs::context,
             [&] { return copy(span_of(to, bytes), span_of(from, bytes), kind, stream, false); });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const std::size_t* bytes,
                                 std::size_t count, cudaMemcpyAttributes* attributes,
                                 std::size_t* starts, std::size_t attribute_count,
                                 cudaStream_t stream) {
  return api(Needs::context, [&] {
    const bool valid = stream != nullptr && attribute_count > 0 && attribute_count <= count &&
                       starts[0] == 0 &&
                       attributes->srcAccessOrder != cudaMemcpySrcAccessOrderInvalid;
    if (!valid) return cudaErrorInvalidValue;
    if (faults().batch_refused) return cudaErrorNotSupported;
    const bool by_engine = attributes->flags == cudaMemcpyFlagPreferOverlapWithCompute;
    cudaError_t status = cudaSuccess;
    for (std::size_t i = 0; i < count && status == cudaSuccess; ++i) {
      status = bytes[i] == 0
                   ? cudaErrorInvalidValue
                   : copy(span_of(to[i], bytes[i]), span_of(from[i], bytes[i]), cudaMemcpyDefault,
                          stream, false, enqueue_seconds * faults().slow_batch,
                          by_engine ? faults().slow_engine : 1);
    }
    return status;
  });
}
#endif

// Only copies are captured, from any stream of the calling thread.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return api(Needs::context, [&] {
    if (stream == nullptr || capturing) return cudaErrorInvalidValue;
    capturing = std::make_unique<Graph>();
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  return api(Needs::context, [&] {
    *graph = reinterpret_cast<cudaGraph_t>(capturing.release());
    return *graph != nullptr ? cudaSuccess : cudaErrorInvalidValue;
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return api(Needs::context, [&] {
    if (graph == nullptr || flags != 0) return cudaErrorInvalidValue;
    *executable = reinterpret_cast<cudaGraphExec_t>(new Graph(*reinterpret_cast<Graph*>(graph)));
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return api(Needs::context, [&] {
    Graph copies = *reinterpret_cast<const Graph*>(executable);
    if (faults().graph_short) copies.back().first.bytes -= sizeof(float);
    for (const auto& [to, from] : copies) {
      const cudaError_t status =
          copy(to, from, cudaMemcpyDefault, stream, false, node_seconds * faults().slow_graph);
      if (status != cudaSuccess) return status;
    }
    return cudaSuccess;
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy_graph(graph); }

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) { return destroy_graph(executable); }

cudaError_t cudaMemset(void* pointer, int value, std::size_t bytes) {
  return api(Needs::context, [&] { return set(span_of(pointer, bytes), value, nullptr, true); });
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t stream) {
  return api(Needs::context, [&] { return set(span_of(pointer, bytes), value, stream, false); });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
