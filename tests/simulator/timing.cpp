#include "timing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "diagnostics.hpp"
#include "faults.hpp"
#include "machine.hpp"
#include "other_processes.hpp"
#include "random.hpp"
#include "replay.hpp"

namespace umgate::simulator {
namespace {

constexpr double host_memory_rate = 10e9;
constexpr double gen1_rate = 3.1e9;
constexpr double link_stays_awake = 1.0;
constexpr double throttled = 1.3;

struct Conditions {
  std::array<double, most_gpus> awake_until{};
  Random random{setting("UMGATE_SIM_SEED", "1")};
};

// Log-normal, so that no amount of noise makes a time negative.
double noisy(double seconds) {
  return seconds * faults().slow_all *
         std::exp(faults().noise * lasting<Conditions>().random.bell());
}

}  // namespace

void spend(double seconds) { wait_until(host_time() + noisy(seconds)); }

double disturbed(double seconds) {
  const double stolen = gpu_is_shared() ? 0.8 * lasting<Conditions>().random.uniform() : 0;
  return noisy(seconds) * (1 + stolen);
}

double wire_seconds(Processor from, Processor to, std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (from != host && to != host) return size / machine().peer_rate * faults().slow_peer;
  note_traffic(std::max(from, to), host_time());
  const double healthy = from == host ? machine().link_in_rate : machine().link_out_rate;
  const bool trained_down = faults().link_gen1 && machine().link_generation != 0;
  // Memory is only part of the round trip that a transfer waits for.
  const double contention = (1 + faults().busy_host) / 2;
  return size / (trained_down ? gen1_rate : healthy) * faults().slow_link * contention *
         (to == host ? faults().slow_out * replayed().pinned_out : replayed().pinned_in);
}

double local_seconds(Processor processor, std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  if (processor == host) return size / host_memory_rate * faults().busy_host;
  return size / machine().memory_rate * faults().slow_gpu * (faults().throttle ? throttled : 1);
}

void note_traffic(int device, double time) {
  double& until = lasting<Conditions>().awake_until.at(static_cast<std::size_t>(device));
  until = std::max(until, time + link_stays_awake);
}

bool link_awake(int device) {
  return host_time() < lasting<Conditions>().awake_until.at(static_cast<std::size_t>(device));
}

}  // namespace umgate::simulator
