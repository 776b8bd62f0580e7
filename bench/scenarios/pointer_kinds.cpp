#include <cuda.h>

#include <array>
#include <string>
#include <vector>

#include "shared_arms.hpp"

namespace umgate {
namespace {

struct Kind {
  Memory memory;
  cudaMemoryType type;
  const char* name;
};

constexpr std::array kinds = {
    Kind{Memory::device, cudaMemoryTypeDevice, "device"},
    Kind{Memory::pinned, cudaMemoryTypeHost, "pinned"},
    Kind{Memory::portable, cudaMemoryTypeHost, "portable"},
    Kind{Memory::write_combined, cudaMemoryTypeHost, "write-combined"},
    Kind{Memory::registered, cudaMemoryTypeHost, "registered"},
    Kind{Memory::pageable, cudaMemoryTypeUnregistered, "pageable"},
    Kind{Memory::managed, cudaMemoryTypeManaged, "managed"},
};

// Several pages and a bit, so that interior pointers lie in other pages than the first.
constexpr std::size_t probe_count = 16 * page_stride + 3;
constexpr std::size_t queries = 1000;

void check_class(const Buffer& buffer, const Kind& kind, std::size_t index) {
  if (buffer.classify(index) == kind.type) return;
  throw DataError("wrong data: CUDA misclassifies element " + std::to_string(index) + " of " +
                  kind.name + " memory");
}

void check_copy(Buffer& from, const Kind& from_kind, Buffer& to, const Kind& to_kind) {
  try {
    to.copy_from(from);
    to.device().synchronize();
    to.verify(Pattern::a);
  } catch (const DataError& failure) {
    throw DataError(std::string("cudaMemcpyDefault from ") + from_kind.name + " to " +
                    to_kind.name + " memory: " + failure.what());
  }
}

void check_every_kind(Arms& arms) {
  std::vector<std::pair<Kind, Copy*>> pairs;
  for (const Kind& kind : kinds) {
    try {
      pairs.emplace_back(kind, &arms.own<Copy>(kind.memory, kind.memory, probe_count));
    } catch (const Skip& reason) {
      arms.note(std::string(kind.name) + " pointers were left out: " + reason.what());
    }
  }
  for (const auto& [kind, pair] : pairs) {
    for (const std::size_t index : {std::size_t{0}, probe_count / 2, probe_count - 1}) {
      check_class(pair->source, kind, index);
    }
    for (const auto& [other, its] : pairs) check_copy(pair->source, kind, its->destination, other);
  }
}

// The runtime asks the driver's plural query. MPI libraries ask this one, which fails on pageable
// memory, and failing is what costs. It is looked up so that the program needs no libcuda to start.
auto singular_query() {
  void* entry = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion("cuPointerGetAttribute", &entry, 12000, cudaEnableDefault);
#else
  // This form asks for the toolkit's own version, which an older driver refuses.
  cudaGetDriverEntryPoint("cuPointerGetAttribute", &entry, cudaEnableDefault);
#endif
  cudaGetLastError();
  if (entry == nullptr) throw Skip("the driver does not offer cuPointerGetAttribute to this build");
  return reinterpret_cast<decltype(&cuPointerGetAttribute)>(entry);
}

void add_singular_queries(Arms& arms, const std::string& name, const Kind& kind) {
  const auto& buffer = arms.own<Buffer>(kind.memory, probe_count);
  const auto ask = [&buffer, kind, query = singular_query()] {
    for (std::size_t i = 0; i < queries; ++i) {
      unsigned type = 0;
      const CUresult status = query(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                    reinterpret_cast<CUdeviceptr>(buffer.data() + i * 16));
      if ((status != CUDA_SUCCESS && status != CUDA_ERROR_INVALID_VALUE) ||
          (type == CU_MEMORYTYPE_DEVICE) != (kind.memory == Memory::device)) {
        throw DataError("wrong data: cuPointerGetAttribute gave status " + std::to_string(status) +
                        " and type " + std::to_string(type) + " for " + kind.name + " memory");
      }
    }
  };
  arms.add(name).repeat(5).time_on_host(ask);
}

void pointer_kinds(Arms& arms) {
  check_every_kind(arms);
  for (const Kind& kind : {kinds[0], kinds[1], kinds[5]}) {
    const auto& buffer = arms.own<Buffer>(kind.memory, probe_count);
    arms.add(std::string(kind.name) + "-query").repeat(5).time_on_host([&buffer, kind] {
      for (std::size_t i = 0; i < queries; ++i) check_class(buffer, kind, i * 16);
    });
  }
  for (const Kind& kind : {kinds[0], kinds[5]}) {
    const std::string name = std::string(kind.name) + "-attribute";
    add_or_omit(arms, {name}, [&] { add_singular_queries(arms, name, kind); });
  }
}

const Registration pointer_kinds_scenario =
    Scenario("pointer-kinds", pointer_kinds)
        .about("Every kind of pointer is classified and copied rightly; the cost of asking")
        .method(
            "An arm is 1,000 calls, by the host's clock, on addresses 64 bytes apart in memory "
            "from cudaMalloc (device), cudaHostAlloc (pinned) or mmap (pageable). A query is "
            "cudaPointerGetAttributes, and an attribute is cuPointerGetAttribute with "
            "CU_POINTER_ATTRIBUTE_MEMORY_TYPE")
        .group("addressing")
        .unsized()
        // Both arms are the same call, so a slower CPU cancels out.
        .ratio("pinned-query/device-query", {Part::calls, Part::calls}, Margin{0.10})
        .ratio("pageable-query/device-query", {Part::calls, Part::calls}, Margin{0.10})
        .ratio("pageable-attribute/device-attribute", {Part::calls, Part::calls}, host_margin);

}  // namespace
}  // namespace umgate
