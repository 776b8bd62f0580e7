// The latency of the host's memory, by a chase through lines that no cache holds.

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "cuda/platform.hpp"

namespace umgate::platform {
namespace {

// One line a page defeats the prefetchers, and this few pages stay in the TLB, so that the page
// size does not matter.
constexpr std::size_t hops = 1024;
constexpr std::size_t page_words = 4096 / sizeof(std::size_t);
constexpr std::size_t line_words = 64 / sizeof(std::size_t);

std::size_t word_of(std::size_t hop) { return hop * page_words + hop * line_words % page_words; }

// Indices, since some processors prefetch whatever looks like a pointer.
std::vector<std::size_t> make_ring() {
  std::array<std::size_t, hops> order{};
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(std::random_device{}()));
  std::vector<std::size_t> ring(hops * page_words);
  for (std::size_t i = 0; i < hops; ++i) {
    ring[word_of(order.at(i))] = word_of(order.at((i + 1) % hops));
  }
  return ring;
}

// CUDA runs on no other processors than these two.
void evict(const std::vector<std::size_t>& ring) {
#ifdef __aarch64__
  for (std::size_t hop = 0; hop < hops; ++hop) {
    asm volatile("dc civac, %0" : : "r"(&ring[word_of(hop)]) : "memory");
  }
  asm volatile("dsb sy" : : : "memory");
#else
  for (std::size_t hop = 0; hop < hops; ++hop) __builtin_ia32_clflush(&ring[word_of(hop)]);
  __builtin_ia32_mfence();
#endif
}

}  // namespace

double memory_latency() {
  static const std::vector<std::size_t> ring = make_ring();
  evict(ring);
  const volatile std::size_t* words = ring.data();
  const double start = now();
  for (std::size_t hop = 0, at = word_of(0); hop < hops; ++hop) at = words[at];
  return (now() - start) / hops;
}

}  // namespace umgate::platform
