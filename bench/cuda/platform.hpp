#pragma once

// What umgate asks of the machine besides the CUDA runtime and its own kernels. `umgate` links
// platform*.cpp and `umgate-sim` links the simulator; no other code knows which.

#include <optional>
#include <string>
#include <vector>

namespace umgate::platform {

/// Whether times come from the simulator. It marks every result.
bool simulated();

/// A monotonic clock, in seconds.
double now();

/// The seconds by which the machine's calendar is ahead of the real one.
double date_offset();

void sleep(double seconds);

/// One reading of how long the CPU waits for a line of main memory, in seconds. It takes a fraction
/// of a millisecond.
double memory_latency();

/// A function of NVML by its exported name, or null where the library or the function is absent.
void* nvml_symbol(const char* name);

/// The text of a file under /proc or /sys, if it can be read.
std::optional<std::string> read_system_file(const std::string& path);

/// The names in a folder under /proc or /sys; none if it cannot be read.
std::vector<std::string> list_system_folder(const std::string& path);

/// Opens and closes a named range for profilers.
void push_range(const std::string& name);
void pop_range();

}  // namespace umgate::platform
