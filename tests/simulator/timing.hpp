#pragma once

// The prices that more than one kind of work pays.

#include <cstddef>

#include "clock.hpp"

namespace umgate::simulator {

/// A GPU's ordinal, or `host`.
using Processor = int;
inline constexpr Processor host = -1;
inline constexpr Processor nowhere = -2;

/// Charges the host for work of its own.
void spend(double seconds);

/// How long device work really takes, given its nominal time: noise and neighbours included.
double disturbed(double seconds);

/// The time on the wire between two different processors.
double wire_seconds(Processor from, Processor to, std::size_t bytes);

/// The time to read or write a processor's own memory.
double local_seconds(Processor processor, std::size_t bytes);

/// An idle link downshifts, so NVML's answer depends on recent traffic.
void note_traffic(int device, double time);
bool link_awake(int device);

}  // namespace umgate::simulator
