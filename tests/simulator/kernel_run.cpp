#include "kernel_run.hpp"

#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "replay.hpp"
#include "residency.hpp"
#include "runtime.hpp"
#include "trace.hpp"

namespace umgate::simulator {
namespace {

constexpr double start_seconds = 1.5e-6;
constexpr std::size_t sector_bytes = 32;
constexpr std::size_t page_bytes = 4096;

constexpr double local_latency = 0.35e-6;
constexpr double peer_latency = 0.9e-6;
constexpr double host_latency = 1.3e-6;

// A lone fault cannot share its round trip to the driver with a batch.
constexpr double lone_fault_slowdown = 1.8;

// How much of the lesser direction's time the greater one fails to hide.
constexpr double duplex_share = 0.18;

}  // namespace

Span KernelRun::reach(const void* pointer, std::size_t bytes, std::size_t alignment) const {
  Span span = span_of(pointer, bytes);
  if (!span.owner && !(pageable_access() && is_mapped(span))) throw Trap{cudaErrorIllegalAddress};
  const bool foreign = span.is(Kind::device) && span.owner->device != device_;
  if (span.overruns() || (foreign && !context(device_).peer_access)) {
    throw Trap{cudaErrorIllegalAddress};
  }
  if (reinterpret_cast<std::uintptr_t>(pointer) % alignment != 0) {
    throw Trap{cudaErrorMisalignedAddress};
  }
  return span;
}

Processor KernelRun::fixed_place(const Span& span) const {
  if (span.is(Kind::device)) return span.owner->device;
  return machine().integrated ? device_ : host;
}

void KernelRun::transfer(Processor place, Access access, std::size_t bytes) {
  if (place == device_) {
    local_ += local_seconds(device_, access == Access::update ? 2 * bytes : bytes);
    return;
  }
  const double slowdown = place == host ? faults().slow_remote : 1;
  // The wire's time has a copy's recorded slowdown in it, and a kernel has its own.
  const Slowdowns recorded = place == host ? replayed() : Slowdowns{};
  if (access != Access::write) {
    trace::moved(trace::Cause::remote_read, place, device_, bytes);
    inbound_ +=
        wire_seconds(place, device_, bytes) * slowdown * recorded.kernel_in / recorded.pinned_in;
  }
  if (access != Access::read) {
    trace::moved(trace::Cause::remote_write, device_, place, bytes);
    outbound_ +=
        wire_seconds(device_, place, bytes) * slowdown * recorded.kernel_out / recorded.pinned_out;
  }
}

std::byte* KernelRun::use_bytes(const Span& given, Access access, std::size_t step) {
  const Span span = adopt(given);
  Allocation& allocation = *span.owner;
  trace::touched(allocation);
  const std::size_t end = span.offset() + span.bytes;
  for (std::size_t at = span.offset(); at < end;) {
    const std::size_t index = at / chunk_bytes;
    const std::size_t stop = allocation.migrates() ? std::min(end, (index + 1) * chunk_bytes) : end;
    const std::size_t values = (stop - at + step - 1) / step;
    Outcome outcome{fixed_place(span), 0};
    if (allocation.migrates()) outcome = touch(allocation, index, device_, access != Access::read);
    stalled_ += outcome.seconds;
    transfer(outcome.served_by, access, values * std::min(step, sector_bytes));
    at += values * step;
  }
  meter(span);
  return span.backing();
}

const std::byte* KernelRun::load(const void* pointer, std::size_t bytes) {
  Span span = reach(pointer, bytes, bytes);
  if (!span.owner) {
    // Memory that nothing has named yet is known a page at a time.
    std::byte* const page = span.address - reinterpret_cast<std::uintptr_t>(pointer) % page_bytes;
    span.owner = adopt(in_system_range(pointer) ? span : Span{nullptr, page, page_bytes}).owner;
  }
  Outcome outcome{fixed_place(span), 0};
  if (span.owner->migrates()) {
    trace::touched(*span.owner);
    outcome = touch(*span.owner, span.first_chunk(), device_, false);
    tighten(span);
  }
  stalled_ += outcome.seconds * lone_fault_slowdown;
  if (outcome.served_by == device_) {
    stalled_ += local_latency * faults().slow_gpu;
  } else if (outcome.served_by == host) {
    const std::uintptr_t page = reinterpret_cast<std::uintptr_t>(pointer) / page_bytes;
    const double translation =
        std::exchange(last_page_, page) == page ? 1 : faults().slow_translation;
    stalled_ += host_latency * faults().slow_link * faults().slow_remote * translation;
  } else {
    stalled_ += peer_latency * faults().slow_peer;
  }
  transfer(outcome.served_by, Access::read, sector_bytes);
  return span.backing();
}

double KernelRun::seconds() const {
  const double remote =
      std::max(inbound_, outbound_) + duplex_share * std::min(inbound_, outbound_);
  return start_seconds * (local_ > 0 ? faults().slow_gpu : 1) + stalled_ + local_ + remote;
}

}  // namespace umgate::simulator
