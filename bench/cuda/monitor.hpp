#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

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

  [[nodiscard]] const std::string& pci_address() const { return pci_address_; }

  /// The driver's release, the card's settings and best link, and how the card is shared.
  [[nodiscard]] Facts facts() const;

  /// A process that has a context on the GPU. In a container its id may be the host's.
  struct Client {
    unsigned pid = 0;
    /// False if it only draws.
    bool computes = false;

    bool operator==(const Client&) const = default;
  };

  /// This process is among them once it has a context. Empty if the list cannot be read.
  [[nodiscard]] std::vector<Client> clients() const;

  /// The share of about the last second in which the GPU worked, in percent.
  [[nodiscard]] std::optional<unsigned> load() const;

  /// The same for each process that worked, by its id.
  using Loads = std::map<unsigned, unsigned>;
  [[nodiscard]] std::optional<Loads> process_loads() const;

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

  /// The rate of the best generation at the present width, or 0. The best width is not used,
  /// because a card in a narrow slot may report its own width there.
  [[nodiscard]] double peak_link_rate() const;

 private:
  [[nodiscard]] std::optional<unsigned> number(const char* function) const;

  [[nodiscard]] std::optional<bool> mode(const char* function) const;
  [[nodiscard]] std::vector<unsigned> pids(const char* function) const;
  [[nodiscard]] Facts settings() const;

  std::string pci_address_;
  bool started_ = false;
  nvml_abi::Handle device_ = nullptr;
};

}  // namespace umgate
