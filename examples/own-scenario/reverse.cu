// A kernel that reverses an array should cost about what a copy on the GPU does, and far more when
// the array stays in the host's memory.

#include <umgate/umgate.hpp>

namespace {

using namespace umgate;

__global__ void reverse(const float* source, float* destination, std::size_t count) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) destination[count - 1 - index] = source[index];
}

void launch_reverse(const Buffer& source, const Buffer& destination) {
  constexpr unsigned threads = 256;
  const auto blocks = static_cast<unsigned>((source.count() + threads - 1) / threads);
  reverse<<<blocks, threads, 0, source.device().stream().get()>>>(
      source.device_data(), destination.device_data(), source.count());
}

void add_reverse(Arms& arms, const char* name, Memory memory) {
  auto& source = arms.own<Buffer>(memory, Pattern::a);
  auto& reversed = arms.own<Buffer>(Memory::device, Pattern::poison);
  auto& restored = arms.own<Buffer>(Memory::device, Pattern::poison);
  arms.add(name)
      .moves(source.bytes())
      .prepare([&] { reversed.fill(Pattern::poison); })
      .time([&] { launch_reverse(source, reversed); })
      .verify([&] {
        // Reversed twice, the data is the pattern again.
        launch_reverse(reversed, restored);
        restored.verify(Pattern::a);
      });
}

void reversal(Arms& arms) {
  add_reverse(arms, "reverse", Memory::device);
  add_reverse(arms, "reverse-pinned", Memory::pinned);
  auto& copy = arms.own<Copy>(Memory::device, Memory::device);
  arms.add("device-copy").moves(copy.source.bytes()).time([&] { copy.run(); });
}

const Registration registration =
    Scenario("reversal", reversal)
        .about("Reversing an array, against copying it and against reading it from the host")
        .ratio("reverse/device-copy", {Part::gpu, Part::gpu})
        .ratio("reverse-pinned/reverse", {Part::remote, Part::gpu});

}  // namespace
