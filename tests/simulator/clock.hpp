#pragma once

// The virtual clock. It is kept in a file, so that it runs on from one process to the next and a
// parent sees the time that its children took.

namespace umgate::simulator {

/// This process's time in seconds. It starts where the file's clock stands.
double host_time();

/// Moves this process's clock forward to `time`, and the file's too if that is behind.
void wait_until(double time);

/// Moves this process's clock forward to the file's. Never call it while work is being timed,
/// because another process's time would count as this one's.
void catch_up();

}  // namespace umgate::simulator
