#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "cuda/nvml_abi.hpp"
#include "model/facts.hpp"

namespace umgate {

/// One GPU as NVML sees it. NVML is optional, and containers hide parts of it, so every answer may
/// be "cannot be read"; that is never taken to mean "all is well".
class Monitor {
 public:
  explicit Monitor(const std::string& pci_address);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  /// The driver's release, the best link, and how the card is shared.
  [[nodiscard]] Facts facts() const;

  /// Processes that have a context on the GPU, this one too once it has one. They are counted and
  /// not identified, since a container may be shown the host's process ids.
  [[nodiscard]] std::optional<std::size_t> processes() const;

  /// The bits in nvml_abi.hpp for which the clocks are held down.
  [[nodiscard]] std::optional<std::uint64_t> clock_reasons() const;

  /// Whether confidential computing is known to be on.
  [[nodiscard]] bool confidential() const;

  struct Link {
    unsigned generation = 0;
    unsigned width = 0;

    /// Bytes a second each way, after line coding; 0 for a generation that is not known.
    [[nodiscard]] double rate() const;
    [[nodiscard]] std::string text() const;
  };

  /// An idle link shifts down, so this means something only under load.
  [[nodiscard]] std::optional<Link> present_link() const;
  [[nodiscard]] std::optional<Link> best_link() const;

  /// The rate of the best generation at the present width, or 0. The best width would not do: a
  /// card in a narrow slot may report its own.
  [[nodiscard]] double peak_link_rate() const;

 private:
  [[nodiscard]] std::optional<unsigned> number(const char* function) const;

  bool started_ = false;
  nvml_abi::Handle device_ = nullptr;
};

}  // namespace umgate
