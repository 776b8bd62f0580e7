#pragma once

// UMGATE_SIM_REPLAY: a recording of a shared host, which the simulated link follows in virtual
// time. README.md describes the file.

namespace umgate::simulator {

/// How many times slower than at its best each thing was, in one round of the recording.
struct Slowdowns {
  double pinned_in = 1;
  double pinned_out = 1;
  double pinned_both = 1;
  double kernel_in = 1;
  double kernel_out = 1;
  double pageable_in = 1;
  double pageable_out = 1;
  double memory_latency = 1;
};

/// The round for the present virtual time. Every factor is 1 when nothing is replayed.
const Slowdowns& replayed();

}  // namespace umgate::simulator
