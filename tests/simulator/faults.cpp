#include "faults.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "diagnostics.hpp"

namespace umgate::simulator {
namespace {

struct Factor {
  const char* name;
  double Faults::*field;
  double fallback;
};

struct Switch {
  const char* name;
  bool Faults::*field;
};

constexpr Factor factors[] = {
    {"slow-fault", &Faults::slow_fault, 2},
    {"slow-prefetch", &Faults::slow_prefetch, 2},
    {"slow-link", &Faults::slow_link, 2},
    {"slow-out", &Faults::slow_out, 2},
    {"slow-gpu", &Faults::slow_gpu, 2},
    {"slow-all", &Faults::slow_all, 2},
    {"slow-pointer-query", &Faults::slow_pointer_query, 10},
    {"slow-staging", &Faults::slow_staging, 2},
    {"slow-peer", &Faults::slow_peer, 2},
    {"slow-launch", &Faults::slow_launch, 2},
    {"slow-pinning", &Faults::slow_pinning, 2},
    {"slow-remote", &Faults::slow_remote, 2},
    {"slow-wake", &Faults::slow_wake, 30},
    {"slow-translation", &Faults::slow_translation, 4},
    {"slow-pool-growth", &Faults::slow_pool_growth, 2},
    {"slow-batch", &Faults::slow_batch, 2},
    {"slow-engine", &Faults::slow_engine, 2},
    {"slow-preferred", &Faults::slow_preferred, 2},
    {"slow-graph", &Faults::slow_graph, 2},
    {"slow-within", &Faults::slow_within, 2},
    {"slow-threads", &Faults::slow_threads, 2},
    {"busy-host", &Faults::busy_host, 2},
    {"noisy", &Faults::noise, 0.1},
};

constexpr Switch switches[] = {
    {"prefetch-ignored", &Faults::prefetch_ignored},
    {"advice-ignored", &Faults::advice_ignored},
    {"prefetch-lost", &Faults::prefetch_lost},
    {"advice-lost", &Faults::advice_lost},
    {"advice-sticks", &Faults::advice_sticks},
    {"pinned-is-pageable", &Faults::pinned_is_pageable},
    {"pinned-staged", &Faults::pinned_staged},
    {"flagged-staged", &Faults::flagged_staged},
    {"advice-moves", &Faults::advice_moves},
    {"confidential", &Faults::confidential},
    {"second-gpu-busy", &Faults::second_gpu_busy},
    {"no-overlap", &Faults::no_overlap},
    {"hmm-off", &Faults::hmm_off},
    {"corrupt", &Faults::corrupt},
    {"neighbour", &Faults::neighbour},
    {"lazy-mapping", &Faults::lazy_mapping},
    {"page-cache", &Faults::page_cache},
    {"display-gpu", &Faults::display_gpu},
    {"second-gpu-reserved", &Faults::second_gpu_reserved},
    {"late-neighbour", &Faults::late_neighbour},
    {"game", &Faults::game},
    {"container", &Faults::container},
    {"no-process-loads", &Faults::no_process_loads},
    {"no-loads", &Faults::no_loads},
    {"pool-uncached", &Faults::pool_uncached},
    {"pool-hoards", &Faults::pool_hoards},
    {"pin-leak", &Faults::pin_leak},
    {"sticky-error", &Faults::sticky_error},
    {"crash-at-exit", &Faults::crash_at_exit},
    {"force-sysmem", &Faults::force_sysmem},
    {"greedy-faults", &Faults::greedy_faults},
    {"link-gen1", &Faults::link_gen1},
    {"throttle", &Faults::throttle},
    {"power-cap", &Faults::power_cap},
    {"no-nvml", &Faults::no_nvml},
    {"managed-refused", &Faults::managed_refused},
    {"register-fails", &Faults::register_fails},
    {"discard-ignored", &Faults::discard_ignored},
    {"batch-refused", &Faults::batch_refused},
    {"graph-short", &Faults::graph_short},
    {"host-pool-fails", &Faults::host_pool_fails},
    {"system-stays", &Faults::system_stays},
    {"launch-walks", &Faults::launch_walks},
    {"pins-kept", &Faults::pins_kept},
    {"clock-change", &Faults::clock_change},
    {"hardware-slowdown", &Faults::hardware_slowdown},
    {"hang", &Faults::hang},
};

struct Plan {
  Faults listed;
  Faults active;
  std::string once_file;
};

double parse_factor(const std::string& name, const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  const bool in_range = value > 0 || (value == 0 && name == "noisy");
  if (text.empty() || *end != '\0' || !std::isfinite(value) || !in_range) {
    bad_setting("fault '" + name + "' needs a positive factor, not '" + text + "'");
  }
  return value;
}

void apply(const std::string& item, Faults& listed) {
  const std::size_t colon = item.find(':');
  const bool has_factor = colon != std::string::npos;
  const std::string name = item.substr(0, colon);
  std::vector<std::string> names;
  for (const Factor& fault : factors) {
    names.emplace_back(fault.name);
    if (name != fault.name) continue;
    listed.*fault.field = has_factor ? parse_factor(name, item.substr(colon + 1)) : fault.fallback;
    return;
  }
  for (const Switch& fault : switches) {
    names.emplace_back(fault.name);
    if (name != fault.name) continue;
    if (has_factor) bad_setting("fault '" + name + "' takes no factor");
    listed.*fault.field = true;
    return;
  }
  names.emplace_back("once=<file>");
  unknown_name("fault", name, names);
}

Plan parse() {
  Plan plan;
  const std::string list = setting("UMGATE_SIM_FAULT", "");
  const std::string once = "once=";
  for (std::size_t begin = 0; begin < list.size();) {
    const std::size_t end = std::min(list.find(',', begin), list.size());
    const std::string item = list.substr(begin, end - begin);
    if (item.starts_with(once) && item != once) {
      plan.once_file = item.substr(once.size());
    } else if (!item.empty()) {
      apply(item, plan.listed);
    }
    begin = end + 1;
  }
  if (plan.once_file.empty()) plan.active = plan.listed;
  return plan;
}

}  // namespace

const Faults& faults() { return lasting<Plan, parse>().active; }

void claim_faults() {
  Plan& plan = lasting<Plan, parse>();
  if (plan.once_file.empty()) return;
  const int file = open(plan.once_file.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0644);
  if (file >= 0) {
    close(file);
    plan.active = plan.listed;
  } else if (errno != EEXIST) {
    bad_setting("cannot create " + plan.once_file);
  }
}

}  // namespace umgate::simulator
