#include "residency.hpp"

#include <cmath>
#include <cstring>

#include "capacity.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

namespace umgate::simulator {
namespace {

// The file names in the comments below are those of nvidia-uvm in NVIDIA's open kernel modules,
// release 595.45.04.

// Faults that move no data, as multiples of the service time of one that does. Mapping is slow
// because the driver's prefetcher widens only faults that migrate.
constexpr double populate_share = 0.3;
constexpr double map_share = 6;
constexpr double invalidate_share = 0.5;

constexpr std::size_t small_page_bytes = 4096;
constexpr double hmm_page_seconds = 2.5e-6;
constexpr double visit_seconds = 10e-9;

bool under_ats(const Allocation& allocation) {
  return allocation.kind == Kind::system && machine().paradigm == Paradigm::ats;
}

double pages_in(const Allocation& allocation, std::size_t index) {
  return std::ceil(static_cast<double>(allocation.length_of(index)) / small_page_bytes);
}

// HMM allocates and moves one small page at a time (uvm_va_block.c, block_populate_pages_cpu).
double hmm_seconds(const Allocation& allocation, std::size_t index) {
  const bool hmm = allocation.kind == Kind::system && !under_ats(allocation);
  return hmm ? pages_in(allocation, index) * hmm_page_seconds : 0;
}

// The advice that the driver acts on. Under `advice-ignored` it only keeps a record.
Chunk heeded(const Chunk& chunk) { return faults().advice_ignored ? Chunk() : chunk; }

// A limited platform keeps the GPU's copy until the host writes, which is how it knows dirty pages.
bool duplicates(const Chunk& chunk) { return heeded(chunk).read_mostly || !machine().concurrent(); }

// AccessedBy maps pages for a GPU ahead of any fault, and again wherever they move.
void map_for_accessors(Chunk& chunk) {
  if (chunk.copies == 0 || faults().lazy_mapping) return;
  chunk.mapped |= heeded(chunk).accessed_by & ~only(host) & ~only(std::max(chunk.preferred, host));
}

double migrate(Allocation& allocation, std::size_t index, Processor to, bool keep_source,
               trace::Cause cause) {
  Chunk& chunk = allocation.chunks[index];
  const Processor from = chunk.home();
  const std::size_t bytes = allocation.length_of(index);
  trace::moved(cause, from, to, bytes);
  // A system range may reach past what its owner still holds, so its bytes are left alone.
  if (allocation.kind == Kind::managed) {
    maybe_corrupt(allocation.backing + index * chunk_bytes, bytes);
  }
  const double eviction =
      set_copies(allocation, index, only(to) | (keep_source ? chunk.copies : 0));
  map_for_accessors(chunk);
  return wire_seconds(from, to, bytes) + hmm_seconds(allocation, index) + eviction;
}

bool advised_to_map(const Chunk& chunk, Processor who) {
  return (heeded(chunk).accessed_by & only(who)) != 0 && chunk.preferred != who;
}

bool stays_remote(const Allocation& allocation, const Chunk& chunk, Processor who) {
  if (under_ats(allocation)) return true;
  if (who != host && chunk.on(host) && faults().force_sysmem) return true;
  if (who != host && chunk.on(host) && chunk.thrashing.pinned()) return true;
  if (heeded(chunk).read_mostly) return false;
  if (who == host) return machine().paradigm == Paradigm::ats && advised_to_map(chunk, host);
  // A mapping outlives the advice that made it (uvm_va_range.c, uvm_va_range_unset_accessed_by),
  // and ends only when the pages move (uvm_va_block.c, uvm_va_block_make_resident_copy).
  if ((chunk.mapped & only(who)) != 0) return true;
  return heeded(chunk).preferred == chunk.home() || advised_to_map(chunk, who);
}

// From R590 a fault that goes against the preferred location is not widened (uvm_perf_prefetch.c,
// should_apply_prefetch_logic). The GPU's faults come in batches, and the host's one at a time.
double faults_to_fetch(const Allocation& allocation, std::size_t index, Processor who) {
  const bool against = heeded(allocation.chunks[index]).preferred > host && who == host;
  if (!against) return 1;
  return (machine().branch() >= 590 ? pages_in(allocation, index) : 1) * faults().slow_preferred;
}

Outcome serve(Allocation& allocation, std::size_t index, Processor who, bool write) {
  Chunk& chunk = allocation.chunks[index];
  const double service = who == host ? machine().host_fault : machine().gpu_fault;
  double seconds = 0;
  if (chunk.copies == 0) {
    const Processor place = heeded(chunk).preferred == host || faults().force_sysmem ? host : who;
    seconds = service * populate_share + set_copies(allocation, index, only(place));
    chunk.mapped = only(who);
    return {place, seconds};
  }
  if (!chunk.on(who) && !stays_remote(allocation, chunk, who)) {
    if (!duplicates(chunk)) {
      seconds = chunk.thrashing.throttle(who);
      chunk.thrashing.note_migration(host_time() + seconds);
    }
    seconds += service * faults_to_fetch(allocation, index, who);
    const bool keep_source = duplicates(chunk) && !write;
    return {who, seconds + migrate(allocation, index, who, keep_source, trace::Cause::fault)};
  }
  const Processor place = chunk.on(who) ? who : chunk.home();
  if (write && chunk.duplicated()) {
    set_copies(allocation, index, only(place));
    // The prefetcher passes over pages that the CPU has mapped for reading (uvm_perf_prefetch.c),
    // so each page that the host writes is a fault of its own.
    const double faults_taken = who == host ? pages_in(allocation, index) : invalidate_share;
    if (machine().concurrent()) seconds += service * faults_taken;
  }
  const Processors mapped = chunk.mapped | (chunk.accessed_by & only(host));
  if (place != who && !under_ats(allocation) && (mapped & only(who)) == 0) {
    chunk.mapped |= only(who);
    seconds += service * map_share;
  }
  return {place, seconds};
}

double fault_in_the_rest(Allocation& allocation, Processor who) {
  double seconds = 0;
  for (std::size_t index = 0; index < allocation.chunks.size(); ++index) {
    if (allocation.chunks[index].copies != 0)
      seconds += serve(allocation, index, who, false).seconds;
  }
  tighten(allocation, 0, allocation.chunks.size());
  return seconds;
}

double prefetch_chunk(Allocation& allocation, std::size_t index, Processor to) {
  Chunk& chunk = allocation.chunks[index];
  mark_used(chunk);
  if (chunk.on(to)) return visit_seconds;
  chunk.thrashing = {};
  if (chunk.copies == 0) return machine().prefetch_in + set_copies(allocation, index, only(to));
  const double mapping = to == host ? machine().prefetch_out : machine().prefetch_in;
  return mapping + migrate(allocation, index, to, duplicates(chunk), trace::Cause::prefetch);
}

void stop_duplicating(Allocation& allocation, std::size_t index) {
  Chunk& chunk = allocation.chunks[index];
  chunk.read_mostly = false;
  if (!chunk.duplicated()) return;
  const bool has_preferred = chunk.preferred != nowhere && chunk.on(chunk.preferred);
  set_copies(allocation, index, only(has_preferred ? chunk.preferred : chunk.home()));
}

}  // namespace

Outcome touch(Allocation& allocation, std::size_t index, Processor who, bool write) {
  Chunk& chunk = allocation.chunks[index];
  if (machine().integrated) {
    chunk.copies = only(host);
    return {who, 0};
  }
  mark_used(chunk);
  const bool elsewhere = chunk.copies != 0 && !chunk.on(who);
  Outcome outcome = serve(allocation, index, who, write);
  if (faults().greedy_faults && elsewhere && chunk.on(who)) {
    outcome.seconds += fault_in_the_rest(allocation, who);
  }
  outcome.seconds *= faults().slow_fault;
  return outcome;
}

double prefetch(const Span& span, Processor to) {
  trace::touched(*span.owner);
  if (faults().prefetch_ignored || (faults().system_stays && span.is(Kind::system))) return 0;
  double seconds = 0;
  for (std::size_t index = span.first_chunk(); index < span.end_chunk(); ++index) {
    seconds += prefetch_chunk(*span.owner, index, machine().integrated ? host : to);
  }
  tighten(span);
  return seconds * faults().slow_prefetch;
}

double discard(const Span& span) {
  Allocation& allocation = *span.owner;
  trace::touched(allocation);
  if (faults().discard_ignored) return 0;
  std::memset(span.backing(), 0xDD, span.bytes);
  double seconds = 0;
  for (std::size_t index = span.first_chunk(); index < span.end_chunk(); ++index) {
    // A chunk that the range covers only in part still holds live data.
    const std::size_t begin = index * chunk_bytes;
    if (begin < span.offset() || begin + allocation.length_of(index) > span.offset() + span.bytes) {
      continue;
    }
    seconds += visit_seconds + set_copies(allocation, index, 0);
  }
  tighten(span);
  return seconds;
}

double move_attached(const Stream& stream) {
  if (machine().integrated) return 0;
  double seconds = 0;
  for (const auto& [address, allocation] : allocations()) {
    const bool attached =
        allocation->attachment == cudaMemAttachGlobal || allocation->stream == &stream;
    if (!attached) continue;
    for (std::size_t index = 0; index < allocation->chunks.size(); ++index) {
      seconds += visit_seconds;
      if (allocation->chunks[index].copies == 0) continue;
      if (allocation->chunks[index].on(stream.device)) {
        set_copies(*allocation, index, only(stream.device));
        continue;
      }
      trace::touched(*allocation);
      seconds += machine().prefetch_in +
                 migrate(*allocation, index, stream.device, false, trace::Cause::fault);
    }
    tighten(whole(allocation));
  }
  return seconds * faults().slow_fault;
}

void advise(const Span& span, cudaMemoryAdvise advice, Processor location) {
  if (!machine().concurrent()) return;
  Allocation& allocation = *span.owner;
  for (std::size_t index = span.first_chunk(); index < span.end_chunk(); ++index) {
    Chunk& chunk = allocation.chunks[index];
    switch (advice) {
      case cudaMemAdviseSetReadMostly:
        chunk.read_mostly = allocation.kind == Kind::managed && !machine().integrated;
        break;
      case cudaMemAdviseUnsetReadMostly:
        stop_duplicating(allocation, index);
        break;
      case cudaMemAdviseSetPreferredLocation:
        chunk.preferred = location;
        // The preferred processor must fault, so that the pages come to it.
        chunk.mapped &= ~only(location);
        break;
      case cudaMemAdviseUnsetPreferredLocation:
        chunk.preferred = nowhere;
        break;
      case cudaMemAdviseSetAccessedBy:
        chunk.accessed_by |= only(location);
        map_for_accessors(chunk);
        break;
      case cudaMemAdviseUnsetAccessedBy:
        chunk.accessed_by &= ~only(location);
        break;
    }
  }
  tighten(span);
}

}  // namespace umgate::simulator
