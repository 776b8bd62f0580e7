#pragma once

// What UMGATE_SIM_FAULT breaks. README.md describes each fault.

namespace umgate::simulator {

struct Faults {
  double slow_fault = 1;
  double slow_prefetch = 1;
  double slow_link = 1;
  double slow_out = 1;
  double slow_gpu = 1;
  double slow_all = 1;
  double slow_pointer_query = 1;
  double slow_staging = 1;
  double slow_peer = 1;
  double slow_launch = 1;
  double slow_pinning = 1;
  double slow_remote = 1;
  double slow_wake = 1;
  double slow_translation = 1;
  double slow_pool_growth = 1;
  double slow_batch = 1;
  double slow_engine = 1;
  double slow_preferred = 1;
  double slow_graph = 1;
  double slow_within = 1;
  double slow_threads = 1;
  double busy_host = 1;
  double noise = 0.003;

  bool prefetch_ignored = false;
  bool advice_ignored = false;
  bool prefetch_lost = false;
  bool advice_lost = false;
  bool advice_sticks = false;
  bool pinned_is_pageable = false;
  bool pinned_staged = false;
  bool flagged_staged = false;
  bool advice_moves = false;
  bool confidential = false;
  bool second_gpu_busy = false;
  bool no_overlap = false;
  bool hmm_off = false;
  bool corrupt = false;
  bool neighbour = false;
  bool lazy_mapping = false;
  bool page_cache = false;
  bool display_gpu = false;
  bool second_gpu_reserved = false;
  bool late_neighbour = false;
  bool game = false;
  bool container = false;
  bool no_process_loads = false;
  bool no_loads = false;
  bool pool_uncached = false;
  bool pool_hoards = false;
  bool pin_leak = false;
  bool sticky_error = false;
  bool crash_at_exit = false;
  bool force_sysmem = false;
  bool greedy_faults = false;
  bool link_gen1 = false;
  bool throttle = false;
  bool power_cap = false;
  bool no_nvml = false;
  bool managed_refused = false;
  bool register_fails = false;
  bool discard_ignored = false;
  bool batch_refused = false;
  bool graph_short = false;
  bool host_pool_fails = false;
  bool system_stays = false;
  bool launch_walks = false;
  bool pins_kept = false;
  bool clock_change = false;
  bool hardware_slowdown = false;
  bool hang = false;
};

/// The faults in force. With `once=`, none are until `claim_faults` has won the file.
const Faults& faults();

/// Called when the process creates its first context.
void claim_faults();

}  // namespace umgate::simulator
