#include "scheduler.hpp"

#include <array>
#include <limits>
#include <list>

#include "diagnostics.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "protection.hpp"
#include "replay.hpp"
#include "runtime.hpp"
#include "trace.hpp"

namespace umgate::simulator {

struct Operation {
  Work work;
  Stream* stream = nullptr;
  std::vector<Ticket> after;
  trace::Ranges ranges;
  double earliest = 0;
  double end = 0;
  bool held = false;
  bool ran = false;
  bool synchronized = false;
};

namespace {

constexpr double never = std::numeric_limits<double>::infinity();

struct Schedule {
  std::list<Stream> streams;
  std::vector<Ticket> holds;
  std::array<std::array<Ticket, engine::count>, most_gpus> last_on_engine;
  unsigned outstanding_kernels = 0;
};

Schedule& schedule() { return lasting<Schedule>(); }

Ticket& last_on(unsigned engine_bit, const Operation& operation) {
  const auto device = static_cast<std::size_t>(faults().no_overlap ? 0 : operation.stream->device);
  return schedule().last_on_engine.at(device).at(static_cast<unsigned>(__builtin_ctz(engine_bit)));
}

template <typename Visit>
void for_each_engine(const Operation& operation, Visit visit) {
  for (unsigned bit = 1; bit < 1U << engine::count; bit <<= 1U) {
    if ((operation.work.engines & bit) != 0) visit(last_on(bit, operation));
  }
}

bool uses_link(const Work& work) {
  return (work.engines & (engine::copy_in | engine::copy_out)) != 0;
}

double start_of(const Operation& operation) {
  if (operation.held) return never;
  double start = operation.earliest;
  for (const Ticket& earlier : operation.after) {
    if (!earlier->ran) return never;
    start = std::max(start, earlier->end);
  }
  for_each_engine(operation, [&](const Ticket& last) {
    if (last) start = std::max(start, last->end);
  });
  return start;
}

// The copy that is already under way slows too. Nothing has relied on its end yet, because work
// runs in the order of its start.
void share_link(Operation& operation, double start) {
  const unsigned engines = operation.work.engines;
  if (engines != engine::copy_in && engines != engine::copy_out) return;
  const Ticket& opposite = last_on(engines ^ (engine::copy_in | engine::copy_out), operation);
  if (!opposite || opposite->end <= start) return;
  const double shared = std::min(opposite->end, operation.end) - start;
  const Slowdowns& recorded = replayed();
  const double extra = recorded.pinned_both / std::max(recorded.pinned_in, recorded.pinned_out);
  const double delay = shared * std::max(machine().duplex_slowdown * extra - 1, 0.0);
  opposite->end += delay;
  operation.end += delay;
}

void run(const Ticket& ticket, double start) {
  Operation& operation = *ticket;
  operation.end = start;
  if (operation.work.run && sticky_error() == cudaSuccess) {
    const trace::Attribution attribution(operation.ranges);
    operation.end += disturbed(operation.work.run());
  }
  share_link(operation, start);
  for_each_engine(operation, [&](Ticket& last) { last = ticket; });
  if (uses_link(operation.work)) note_traffic(operation.stream->device, operation.end);
  operation.ran = true;
  operation.work.run = nullptr;
  operation.ranges.clear();
}

// Runs the work that can start first, unless that is after `limit`.
bool run_next(double limit) {
  Stream* first = nullptr;
  double first_start = never;
  for (Stream& stream : schedule().streams) {
    const double start = stream.waiting.empty() ? never : start_of(*stream.waiting.front());
    if (start < first_start) {
      first = &stream;
      first_start = start;
    }
  }
  if (first == nullptr || first_start > limit) return false;
  const Ticket ticket = std::move(first->waiting.front());
  first->waiting.pop_front();
  run(ticket, first_start);
  return true;
}

// Only what the awaited work depends on: other work may have ended too, but by luck.
void mark_synchronized(const Ticket& awaited) {
  std::vector<Ticket> pending{awaited};
  while (!pending.empty()) {
    const Ticket ticket = std::move(pending.back());
    pending.pop_back();
    if (std::exchange(ticket->synchronized, true)) continue;
    for (const Span& span : std::exchange(ticket->work.writes, {})) end_pending_write(span);
    if (ticket->work.kernel) {
      --ticket->stream->outstanding_kernels;
      --schedule().outstanding_kernels;
    }
    for (Ticket& earlier : std::exchange(ticket->after, {})) pending.push_back(std::move(earlier));
  }
}

}  // namespace

Stream& create_stream(int device, bool blocking) {
  schedule().streams.remove_if([](const Stream& stream) {
    return stream.destroyed && (!stream.last || stream.last->synchronized);
  });
  return schedule().streams.emplace_back(Stream{.device = device, .blocking = blocking});
}

Stream* find_stream(cudaStream_t handle) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA defines these handles as small integers.
  const bool null =
      handle == nullptr || handle == cudaStreamLegacy || handle == cudaStreamPerThread;
  for (Stream& stream : schedule().streams) {
    const bool match = null ? stream.is_null && stream.device == current_device()
                            : static_cast<void*>(&stream) == handle;
    if (match && !stream.destroyed) return &stream;
  }
  if (!null) return nullptr;
  return &schedule().streams.emplace_back(
      Stream{.device = current_device(), .is_null = true, .blocking = true});
}

std::size_t live_streams() {
  std::size_t count = 0;
  for (const Stream& stream : schedule().streams) count += !stream.is_null && !stream.destroyed;
  return count;
}

Ticket enqueue(Stream& stream, Work work) {
  auto ticket = std::make_shared<Operation>();
  ticket->stream = &stream;
  ticket->earliest = host_time() + work.latency * faults().slow_all;
  if (work.after) ticket->after.push_back(std::move(work.after));
  for (const Stream& other : schedule().streams) {
    const bool takes_turns = other.device == stream.device && stream.blocking && other.blocking &&
                             (stream.is_null || other.is_null);
    if (other.last && (&other == &stream || takes_turns)) ticket->after.push_back(other.last);
  }
  if (work.gate != nullptr) {
    ticket->held = true;
    schedule().holds.push_back(ticket);
  }
  ticket->ranges = trace::open_ranges(!schedule().holds.empty());
  if (uses_link(work)) note_traffic(stream.device, host_time());
  if (faults().no_overlap && work.run) work.engines |= engine::multiprocessors;
  for (const Span& span : work.writes) begin_pending_write(span);
  if (work.kernel) {
    ++stream.outstanding_kernels;
    ++schedule().outstanding_kernels;
    if (!machine().concurrent()) tighten_managed_memory();
  }
  ticket->work = std::move(work);
  stream.waiting.push_back(ticket);
  return stream.last = ticket;
}

cudaError_t finish(const Ticket& ticket) {
  if (!ticket) return sticky_error();
  while (!ticket->ran) {
    if (!run_next(never)) misuse("a synchronization behind a held stream");
  }
  // Whatever starts meanwhile may compete for the link, and so move the end.
  while (run_next(ticket->end)) {
  }
  wait_until(ticket->end);
  mark_synchronized(ticket);
  return sticky_error();
}

cudaError_t finish_device(int device) {
  for (const Stream& stream : schedule().streams) {
    if (stream.device == device) finish(stream.last);
  }
  return sticky_error();
}

cudaError_t finish_everything() {
  for (const Stream& stream : schedule().streams) finish(stream.last);
  return sticky_error();
}

bool has_finished(const Ticket& ticket) {
  while (run_next(host_time())) {
  }
  if (!ticket) return true;
  if (!ticket->ran || ticket->end > host_time()) return false;
  mark_synchronized(ticket);
  return true;
}

bool was_synchronized(const Ticket& ticket) { return ticket->synchronized; }

double end_time(const Ticket& ticket) { return ticket->end; }

unsigned outstanding_kernels() { return schedule().outstanding_kernels; }

void poll_gates() {
  std::erase_if(schedule().holds, [](const Ticket& hold) {
    const double deadline = hold->earliest + hold->work.timeout;
    // The deadline first: the host may have opened the gate only after a long sleep.
    if (host_time() > deadline) {
      hold->work.gate->timed_out = 1;
    } else if (hold->work.gate->open == 0) {
      return false;
    }
    hold->earliest = std::clamp(host_time(), hold->earliest, deadline);
    hold->held = false;
    return true;
  });
}

void forbid_while_held(const char* what) {
  if (!schedule().holds.empty()) misuse(std::string(what) + " behind a held stream");
}

}  // namespace umgate::simulator
