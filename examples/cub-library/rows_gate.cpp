// A scan reads and writes each element once, so it should cost about what a copy does: one on the
// GPU for lengths that are there, and an upload for lengths in pinned memory.

#include <vector>

#include <umgate/umgate.hpp>

#include "rows.hpp"

namespace {

using namespace umgate;
using rows::Length;
using Lengths = BufferOf<Length>;

// A view of memory from the library's pool.
Lengths& pooled(Arms& arms, const rows::Context& context, std::size_t count) {
  auto& memory = arms.own<rows::Pooled<Length>>(context.allocate<Length>(count));
  check(cudaStreamSynchronize(context.stream()), "cudaStreamSynchronize");
  return arms.own<Lengths>(memory.get(), count);
}

void row_offsets(Arms& arms) {
  constexpr Length row_length = 3;
  const auto count = static_cast<std::size_t>(arms.number("rows"));
  auto& context = arms.own<rows::Context>();
  auto& stream = arms.own<Stream>(context.stream());
  auto& on_host = arms.own<Lengths>(Memory::pinned, count);
  auto& on_gpu = pooled(arms, context, count);
  auto& offsets = pooled(arms, context, count);
  on_host.assign(std::vector<Length>(count, row_length));
  on_gpu.copy_from(on_host, stream);

  // The last offset depends on every length before it, so it is enough to check.
  auto& last = arms.own<Lengths>(offsets.data() + count - 1, 1);
  const auto add_scan = [&](const char* name, const Lengths& lengths) {
    const auto scan = [&context, &lengths, &offsets, count] {
      context.find_offsets(lengths.device_data(), offsets.device_data(), static_cast<int>(count));
    };
    arms.add(name)
        .prepare([&last] { last.assign({0}); })
        .time_on(stream, scan)
        .verify([&last, count] {
          if (last.to_vector().front() != row_length * (count - 1)) {
            throw DataError("the last offset is wrong");
          }
        });
  };
  add_scan("scan", on_gpu);
  add_scan("scan-pinned", on_host);
  arms.add("upload").moves(on_host.bytes()).time_on(stream, [&] {
    offsets.copy_from(on_host, stream);
  });
  arms.add("copy").moves(2 * on_gpu.bytes()).time_on(stream, [&] {
    check(cudaMemcpyAsync(offsets.data(), on_gpu.data(), on_gpu.bytes(), cudaMemcpyDeviceToDevice,
                          stream.get()),
          "cudaMemcpyAsync");
  });
}

const Registration registration = Scenario("row-offsets", row_offsets)
                                      .about("The library's scan, against copies of the same bytes")
                                      .unsized()
                                      .parameter("rows", {16'000'000, 64'000'000})
                                      .benchmark("benchmark", "Rows/Offsets/{rows}", Part::gpu)
                                      .ratio("scan/copy", {Part::gpu, Part::gpu})
                                      .ratio("scan-pinned/upload", {Part::remote, Part::link})
                                      .ratio("benchmark/copy");

}  // namespace
