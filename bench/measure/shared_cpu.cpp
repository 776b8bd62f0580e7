#include "measure/shared_cpu.hpp"

#include <charconv>

namespace umgate {

std::string SharedCpu::present() { return std::to_string(sched_getcpu()); }

SharedCpu::SharedCpu(const std::string& number) {
  std::size_t cpu = CPU_SETSIZE;
  std::from_chars(number.data(), number.data() + number.size(), cpu);
  if (cpu < CPU_SETSIZE) CPU_SET(cpu, &shared_);
}

std::string SharedCpu::wake_here(const std::function<std::string()>& wait) const {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  cpu_set_t chosen;
  CPU_AND(&chosen, &shared_, &allowed);
  // The kernel refuses an empty set, and then nothing changes.
  sched_setaffinity(0, sizeof chosen, &chosen);
  std::string word = wait();
  sched_setaffinity(0, sizeof allowed, &allowed);
  return word;
}

}  // namespace umgate
