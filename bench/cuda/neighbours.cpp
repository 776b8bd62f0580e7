#include "cuda/neighbours.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "cuda/gpus.hpp"
#include "cuda/platform.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

using Client = Monitor::Client;

// A desktop that redraws its clock stays under this share of the GPU's time, in percent.
constexpr unsigned least_load = 5;

// The processes that each GPU had before this one made its context, by PCI address. Whichever
// entry came after them is this process.
std::map<std::string, std::vector<Client>>& earlier_clients() {
  static std::map<std::string, std::vector<Client>> clients;
  return clients;
}

// This process, and the one that takes turns with it, if any.
std::vector<unsigned>& own_pids() {
  static std::vector<unsigned> pids = {static_cast<unsigned>(getpid())};
  return pids;
}

// Only the host's own namespace of process ids holds the kernel's threads.
bool sees_host_pids() { return platform::read_system_file("/proc/2/comm") == "kthreadd\n"; }

// In a container, NVML's id may belong to an unrelated process, whose name would mislead.
std::string client_text(const Client& client) {
  const std::string folder = "/proc/" + std::to_string(client.pid);
  const auto name = platform::read_system_file(folder + "/comm");
  const auto maps_the_gpu = [&] {
    return platform::read_system_file(folder + "/maps").value_or("").find("/dev/nvidia") !=
           std::string::npos;
  };
  if (!name || !(sees_host_pids() || maps_the_gpu())) return fmt::format("pid {}", client.pid);
  return fmt::format("{} (pid {})", name->substr(0, name->find('\n')), client.pid);
}

std::string clients_text(const std::vector<Client>& clients, const char* separator) {
  std::vector<std::string> texts;
  for (const Client& client : clients) add_once(texts, client_text(client));
  return join(texts, separator);
}

bool works(const Client& client, const std::optional<Monitor::Loads>& loads) {
  return loads && loads->contains(client.pid) && loads->at(client.pid) >= least_load;
}

// Whether the GPU's load is that of processes which are not on the list, and so have ended.
bool explained_by_others(const std::optional<Monitor::Loads>& loads) {
  const auto is_busy = [](const auto& entry) { return entry.second >= least_load; };
  return loads && sees_host_pids() && std::ranges::any_of(*loads, is_busy);
}

}  // namespace

void note_partner(unsigned pid) { own_pids() = {own_pids().front(), pid}; }

Neighbours::Neighbours(const Monitor& monitor) : monitor_(&monitor) {}

Neighbours::Clients Neighbours::without_this_process(Clients clients) const {
  Clients& earlier = earlier_clients()[monitor_->pci_address()];
  if (!has_context_on(monitor_->pci_address())) return earlier = clients;
  for (const unsigned pid : own_pids()) {
    auto own = std::ranges::find(clients, pid, &Client::pid);
    if (own == clients.end() && !sees_host_pids()) {
      // Counted, because some sandboxes give every process the same id.
      own = std::ranges::find_if(clients, [&](const Client& client) {
        return client.computes &&
               std::ranges::count(clients, client) > std::ranges::count(earlier, client);
      });
    }
    if (own != clients.end()) clients.erase(own);
  }
  return clients;
}

std::string Neighbours::before_work() {
  known_ = without_this_process(monitor_->clients());
  if (known_.empty()) return "";
  const auto loads = monitor_->process_loads();
  Clients busy;
  std::ranges::copy_if(known_, std::back_inserter(busy), [&](auto& c) { return works(c, loads); });
  if (!busy.empty()) return clients_text(busy, ", ");

  const auto load = monitor_->load();
  if ((load && *load < least_load) || explained_by_others(loads)) return "";
  // Something is working, or nothing can be told. In the second case only computing is suspect.
  std::ranges::copy_if(known_, std::back_inserter(busy),
                       [&](const Client& client) { return load || client.computes; });
  return clients_text(busy, " or ");
}

std::string Neighbours::during_work() {
  const Clients all = monitor_->clients();
  const Clients others = without_this_process(all);
  // A list that lacks this very process may lack others too.
  if (others.size() == all.size()) blind_spot_ = "other processes on the GPU: unknown";
  if (others.empty()) return "";
  const auto loads = monitor_->process_loads();
  if (!loads && blind_spot_.empty()) {
    blind_spot_ = "this driver cannot tell whether these stayed idle on the GPU: " +
                  clients_text(others, ", ");
  }
  Clients busy;
  std::ranges::copy_if(others, std::back_inserter(busy), [&](const Client& client) {
    const bool is_new = std::ranges::count(others, client) > std::ranges::count(known_, client);
    return (is_new && client.computes) || works(client, loads);
  });
  return clients_text(busy, ", ");
}

}  // namespace umgate
