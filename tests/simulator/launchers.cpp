// umgate's kernels, as work for the simulator's streams.

#include "launchers.hpp"

#include <cstring>
#include <initializer_list>

#include "arithmetic.hpp"
#include "faults.hpp"
#include "kernel_run.hpp"
#include "machine.hpp"
#include "residency.hpp"
#include "runtime.hpp"
#include "scheduler.hpp"
#include "trace.hpp"

namespace umgate::kernels {

using namespace simulator;

namespace {

constexpr double launch_seconds = 3e-6;
constexpr double launch_latency = 2.2e-6;
constexpr unsigned first_broken_kernel = 3;

// A kernel of one thread leaves the multiprocessors free for others.
constexpr unsigned whole_gpu = engine::multiprocessors;
constexpr unsigned one_thread = 0;

using Body = std::function<void(KernelRun&)>;

struct Argument {
  const void* pointer;
  std::size_t bytes;
  bool written;
};

template <typename Value>
Argument reads(const Value* values, std::size_t count) {
  return {values, count * sizeof(Value), false};
}

template <typename Value>
Argument writes(const Value* values, std::size_t count) {
  return {values, count * sizeof(Value), true};
}

// What a launch would cost if it looked at every managed page.
double walk_seconds() {
  double seconds = 0;
  for (const auto& [address, allocation] : allocations()) {
    if (allocation->migrates()) seconds += static_cast<double>(allocation->chunks.size()) * 2e-6;
  }
  return seconds;
}

double execute(const Stream& stream, const Body& body) {
  static unsigned kernels_run = 0;
  KernelRun run(stream.device);
  try {
    if (faults().sticky_error && ++kernels_run >= first_broken_kernel) {
      throw Trap{cudaErrorIllegalAddress};
    }
    if (machine().paradigm == Paradigm::limited) run.wait(move_attached(stream));
    body(run);
  } catch (const Trap& trap) {
    raise_sticky_error(trap.error);
  }
  return run.seconds();
}

cudaError_t launch(cudaStream_t handle, Work work, std::initializer_list<Argument> arguments,
                   const Body& body) {
  return api(Needs::context, [&] {
    Stream* stream = find_stream(handle);
    if (stream == nullptr || stream->device != current_device()) {
      return cudaErrorInvalidResourceHandle;
    }
    if (!context(stream->device).preloaded) forbid_while_held("a launch before preload()");
    bool unregistered = false;
    for (const Argument& argument : arguments) {
      // No elements make a grid of no blocks.
      if (argument.bytes == 0) return cudaErrorInvalidConfiguration;
      const Span span = span_of(argument.pointer, argument.bytes);
      unregistered = unregistered || (!span.owner && span.address != nullptr);
      if (argument.written) work.writes.push_back(span);
    }
    if (unregistered) trace::call("kernel-on-unregistered-memory");
    spend(launch_seconds * faults().slow_launch);
    if (faults().launch_walks) spend(walk_seconds());
    work.kernel = true;
    work.latency = launch_latency * faults().slow_launch;
    work.run = [stream, body] { return execute(*stream, body); };
    enqueue(*stream, std::move(work));
    return cudaSuccess;
  });
}

void add_to(KernelRun& run, Tally* tally, std::size_t seen, std::size_t wrong) {
  Tally* total = run.use(tally, 1, Access::update);
  total->seen += seen;
  total->wrong += wrong;
}

std::size_t follow(KernelRun& run, const Link* head) {
  std::size_t nodes = 0;
  const Link* landmark = nullptr;
  for (const Link* node = head; node != nullptr;) {
    // Damaged links can form a cycle, which Brent's method finds without a table.
    if (node == landmark) throw Trap{cudaErrorLaunchTimeout};
    ++nodes;
    if ((nodes & (nodes - 1)) == 0) landmark = node;
    node = reinterpret_cast<const Link*>(run.load(node, sizeof(Link)))->next;
  }
  return nodes;
}

}  // namespace

cudaError_t preload() {
  return api(Needs::context, [] {
    if (is_display_card(current_device())) return cudaErrorNoKernelImageForDevice;
    if (!std::exchange(context(current_device()).preloaded, true)) forbid_while_held("preload()");
    return cudaSuccess;
  });
}

cudaError_t vector_add(const float* a, const float* b, float* out, std::size_t count,
                       cudaStream_t stream) {
  const auto body = [=](KernelRun& run) {
    const float* first = run.use(a, count, Access::read);
    const float* second = run.use(b, count, Access::read);
    float* sums = run.use(out, count, Access::write);
    add_floats(first, second, sums, count);
    maybe_corrupt(reinterpret_cast<std::byte*>(sums), count * sizeof(float));
  };
  return launch(stream, {.engines = whole_gpu},
                {reads(a, count), reads(b, count), writes(out, count)}, body);
}

cudaError_t copy(float* to, const float* from, std::size_t count, cudaStream_t stream) {
  const auto body = [=](KernelRun& run) {
    const std::size_t bytes = count * sizeof(float);
    run.reach(to, bytes, sizeof(float4));
    run.reach(from, bytes, sizeof(float4));
    const float* source = run.use(from, count, Access::read);
    float* target = run.use(to, count, Access::write);
    std::memmove(target, source, bytes);
    maybe_corrupt(reinterpret_cast<std::byte*>(target), bytes);
  };
  return launch(stream, {.engines = whole_gpu}, {reads(from, count), writes(to, count)}, body);
}

cudaError_t chase(const Link* head, Tally* tally, cudaStream_t stream) {
  return launch(stream, {.engines = one_thread}, {reads(head, 1), writes(tally, 1)},
                [=](KernelRun& run) { add_to(run, tally, follow(run, head), 0); });
}

cudaError_t fill(float* data, std::size_t count, Pattern pattern, cudaStream_t stream) {
  return launch(stream, {.engines = whole_gpu}, {writes(data, count)}, [=](KernelRun& run) {
    write_pattern(run.use(data, count, Access::write), count, 1, pattern);
  });
}

cudaError_t inspect(float* data, std::size_t count, std::size_t stride, Pattern expected,
                    std::optional<Pattern> replacement, Tally* tally, cudaStream_t stream) {
  if (stride == 0) return record(cudaErrorInvalidValue);
  const auto body = [=](KernelRun& run) {
    float* values = run.use(data, count, replacement ? Access::update : Access::read, stride);
    const std::size_t wrong = count_wrong(values, count, stride, expected);
    if (replacement) write_pattern(values, count, stride, *replacement);
    add_to(run, tally, (count - 1) / stride + 1, wrong);
  };
  return launch(stream, {.engines = whole_gpu},
                {replacement ? writes(data, count) : reads(data, count), writes(tally, 1)}, body);
}

cudaError_t nothing(cudaStream_t stream) {
  return launch(stream, {.engines = one_thread}, {}, [](KernelRun&) {});
}

cudaError_t spin(std::uint64_t nanoseconds, cudaStream_t stream) {
  return launch(stream, {.engines = one_thread}, {},
                [=](KernelRun& run) { run.wait(static_cast<double>(nanoseconds) * 1e-9); });
}

cudaError_t hold(Gate* gate, std::uint64_t timeout_nanoseconds, cudaStream_t stream) {
  const Lock lock;
  const Span words = span_of(gate, sizeof(Gate));
  // A gate that the GPU cannot reach holds nothing: the kernel traps at once.
  const bool reachable = words.owner ? !words.overruns() : pageable_access() && is_mapped(words);
  return launch(stream,
                {.gate = reachable ? reinterpret_cast<Gate*>(words.backing()) : nullptr,
                 .timeout = static_cast<double>(timeout_nanoseconds) * 1e-9},
                {reads(gate, 1)},
                [=](KernelRun& run) { run.reach(gate, sizeof(Gate), alignof(Gate)); });
}

cudaError_t flush_cache(const void* scratch, std::size_t bytes, cudaStream_t stream) {
  const auto* data = static_cast<const std::byte*>(scratch);
  return launch(stream, {.engines = whole_gpu}, {reads(data, bytes)},
                [=](KernelRun& run) { run.use(data, bytes, Access::read); });
}

}  // namespace umgate::kernels
