#pragma once

#include <sched.h>

#include <functional>
#include <string>

namespace umgate {

/// The CPU on which two processes take their turns. The CPUs of a shared host differ in speed from
/// moment to moment, since each shares its core with other work. On one CPU that cancels out.
class SharedCpu {
 public:
  /// The number of the CPU that this thread is on, which the scheduler found free.
  static std::string present();

  /// `number` is what `present` gave, in either process. If this thread may not use that CPU, it
  /// stays where it may be.
  explicit SharedCpu(const std::string& number);

  /// Calls `wait` on that CPU. The thread is free again afterwards, so that any threads that an
  /// arm starts are not confined.
  [[nodiscard]] std::string wake_here(const std::function<std::string()>& wait) const;

 private:
  cpu_set_t shared_{};
};

}  // namespace umgate
