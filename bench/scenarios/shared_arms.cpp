#include "shared_arms.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "premises.hpp"

namespace umgate {

void add_or_omit(Arms& arms, std::initializer_list<std::string> names, const Arm::Action& add) {
  try {
    add();
  } catch (const Skip& reason) {
    for (const auto& name : names) arms.omit(name, reason.what());
  }
}

std::size_t share_of_size(const Device& device, std::size_t parts) {
  constexpr std::size_t least = (4U << 20U) / sizeof(float);
  return std::max(device.count() / parts, std::min(device.count(), least));
}

VectorAdd& add_explicit(Arms& arms) {
  auto& add = arms.own<VectorAdd>(Memory::device);
  arms.add("explicit").moves(add.bytes()).time([&] { add.launch(); });
  return add;
}

VectorAdd& add_zero_copy(Arms& arms, std::size_t count) {
  auto& add = arms.own<VectorAdd>(Memory::pinned, count);
  arms.add("zero-copy").moves(add.bytes()).time([&] { add.launch(); });
  return add;
}

Copy& add_copy(Arms& arms, const char* name, Copy& copy) {
  arms.add(name).moves(copy.source.bytes()).time([&] { copy.run(); });
  return copy;
}

Copy& add_pinned_in(Arms& arms) {
  return add_copy(arms, "pinned-in", arms.own<Copy>(Memory::pinned, Memory::device));
}

Copy& add_pinned_out(Arms& arms) {
  return add_copy(arms, "pinned-out", arms.own<Copy>(Memory::device, Memory::pinned));
}

Copy& add_upload(Arms& arms) {
  std::array<Copy*, 3> copies{};
  for (Copy*& copy : copies) copy = &arms.own<Copy>(Memory::pinned, Memory::device);
  arms.add("upload").moves(copies.size() * arms.device().bytes()).time([copies] {
    for (Copy* copy : copies) copy->run();
  });
  return *copies.front();
}

void add_cold(Arms& arms, VectorAdd& add, const char* name) {
  arms.add(name).moves(add.bytes()).prepare([&] { start_on(add, host); }).time([&] {
    add.launch();
  });
}

void add_prefetched(Arms& arms, VectorAdd& add, const char* name) {
  const auto there_and_back = [&] {
    start_on(add, host);
    start_on(add, gpu);
  };
  arms.add(name).moves(add.bytes()).prepare(there_and_back).time([&] { add.launch(); });
}

void add_prefetch_all(Arms& arms, VectorAdd& add, bool batched) {
  arms.add(batched ? "prefetch-batch" : "prefetch-all")
      .moves(add.bytes())
      .prepare([&] { start_on(add, host); })
      .time([&add, batched] {
        batched ? Buffer::prefetch_batch({&add.a, &add.b, &add.out}, gpu) : add.prefetch(gpu);
      })
      .verify([&] { add.settle(); });
}

void produce_on_gpu(Buffer& buffer) {
  start_on(buffer, host);
  buffer.fill_on_host(Pattern::poison);
  start_on(buffer, gpu);
  buffer.fill_on_gpu(Pattern::a);
}

double trial_seconds(Device& device, const Arm::Action& prepare, const Arm::Action& work) {
  const auto make_event = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDefault), "cudaEventCreateWithFlags");
    return detail::Owned<cudaEvent_t>(event);
  };
  const auto start = make_event();
  const auto stop = make_event();
  float shortest = std::numeric_limits<float>::infinity();
  for (int trial = 0; trial < 3; ++trial) {
    if (prepare) prepare();
    device.synchronize();
    check(cudaEventRecord(start.get(), device.stream().get()), "cudaEventRecord");
    work();
    check(cudaEventRecord(stop.get(), device.stream().get()), "cudaEventRecord");
    device.synchronize();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "cudaEventElapsedTime");
    shortest = std::min(shortest, milliseconds);
  }
  return shortest / 1e3;
}

void add_behind_and_beside(Arms& arms, const char* behind, const char* beside, double usual_seconds,
                           const Arm::Action& prepare,
                           const std::function<void(const Stream&)>& transfer,
                           const Arm::Action& verify) {
  const Stream& main = arms.device().stream();
  const Stream& side = arms.own<Stream>();
  const double alone = trial_seconds(arms.device(), prepare, [&] { transfer(main); });
  // Checking also poisons the trial's output, which the first sample must not find in place.
  if (verify) verify();
  const double seconds = std::clamp(usual_seconds, alone / 4, alone * 4);
  arms.add(behind).prepare(prepare).verify(verify).time([&main, seconds, transfer] {
    main.launch_spin(seconds);
    transfer(main);
  });
  arms.add(beside).prepare(prepare).verify(verify).time([&main, &side, seconds, transfer] {
    side.wait_for(main);
    main.launch_spin(seconds);
    transfer(side);
    main.wait_for(side);
  });
}

}  // namespace umgate
