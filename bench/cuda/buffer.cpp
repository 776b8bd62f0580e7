// Writing patterns into a buffer of floats, and checking them.

#include <umgate/buffer.hpp>

#include <fmt/format.h>

#include <algorithm>

#include "cuda/allocate.hpp"
#include "cuda/runtime.hpp"

namespace umgate {
namespace {

// Under ATS, registering does not pin, and pages that kernels keep touching may move to the GPU.
bool kept_from_kernels(const Buffer& buffer) {
  return buffer.memory() == Memory::pageable ||
         (buffer.memory() == Memory::registered &&
          buffer.device().attribute(cudaDevAttrPageableMemoryAccessUsesHostPageTables) != 0);
}

// Calls `loop` with the pattern as a constant, so that the loop is vectorised.
template <typename Loop>
void with_constant(Pattern pattern, Loop loop) {
  switch (pattern) {
    case Pattern::a:
      return loop(std::integral_constant<Pattern, Pattern::a>());
    case Pattern::b:
      return loop(std::integral_constant<Pattern, Pattern::b>());
    case Pattern::sum:
      return loop(std::integral_constant<Pattern, Pattern::sum>());
    case Pattern::poison:
      return loop(std::integral_constant<Pattern, Pattern::poison>());
  }
}

void write_elements(float* data, std::size_t first, std::size_t end, std::size_t stride,
                    Pattern pattern) {
  with_constant(pattern, [=](auto constant) {
    for (std::size_t i = first; i < end; i += stride) data[i] = element(constant, i);
  });
}

bool holds(const float* data, std::size_t first, std::size_t end, std::size_t stride,
           Pattern pattern) {
  std::uint32_t differences = 0;
  with_constant(pattern, [&](auto constant) {
    for (std::size_t i = first; i < end; i += stride) {
      differences |= bits_of(data[i]) ^ bits_of(element(constant, i));
    }
  });
  return differences == 0;
}

void check_stride(const Pass& pass) {
  if (pass.stride == 0) throw Error("a pass needs a stride of at least 1");
}

}  // namespace

Buffer::Buffer(Device& device, Memory memory, Pattern pattern) : BufferOf(device, memory) {
  fill(pattern);
}

// The GPU fills and checks pinned memory too. It is quicker, and it keeps the buffer out of the
// CPU's caches, where a copy would find it at another speed.
void Buffer::fill(Pattern pattern) {
  if (kept_from_kernels(*this) || migrates(memory())) return fill_on_host(pattern);
  fill_on_gpu(pattern);
  device().stream().synchronize();
}

void Buffer::verify(Pattern expected) {
  const Pass pass{expected, 1, Pattern::poison};
  if (kept_from_kernels(*this)) return read_on_host(pass);
  read_on_gpu(pass);
  device().synchronize();
}

void Buffer::fill_on_host(Pattern pattern) {
  if (memory() == Memory::device) throw Error("the host cannot write device memory");
  write_elements(data(), 0, count(), 1, pattern);
}

void Buffer::read_on_host(const Pass& pass) {
  if (memory() == Memory::device) throw Error("the host cannot read device memory");
  check_stride(pass);
  // In blocks, so that a replacement finds its lines still in the cache.
  const std::size_t block = 4096 * std::min(pass.stride, count());
  for (std::size_t first = 0; first < count(); first += block) {
    const std::size_t end = std::min(first + block, count());
    if (!holds(data(), first, end, pass.stride, pass.expected)) {
      std::size_t i = first;
      while (i + pass.stride < end && holds(data(), i, i + 1, 1, pass.expected)) i += pass.stride;
      throw DataError(fmt::format("wrong data: the host read {} at element {}, which should be {}",
                                  data()[i], i, element(pass.expected, i)));
    }
    if (pass.replacement) write_elements(data(), first, end, pass.stride, *pass.replacement);
  }
}

void Buffer::fill_on_gpu(Pattern pattern) {
  const OnDevice scope(device().ordinal());
  check(kernels::fill(device_data(), count(), pattern, device().stream().get()),
        "launching a fill");
}

void Buffer::read_on_gpu(const Pass& pass, const Stream& stream) {
  check_stride(pass);
  const OnDevice scope(stream.device().ordinal());
  auto* tally = stream.device().checks().expect((count() + pass.stride - 1) / pass.stride);
  check(kernels::inspect(device_data(), count(), pass.stride, pass.expected, pass.replacement,
                         tally, stream.get()),
        "launching a read");
}

}  // namespace umgate
