#include "measure/shared_cpu.hpp"

#include <gtest/gtest.h>

namespace umgate {
namespace {

std::string usable_cpus() {
  cpu_set_t allowed{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  std::string numbers;
  for (std::size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) numbers += std::to_string(cpu) + " ";
  }
  return numbers;
}

TEST(SharedCpu, AThreadWaitsThereAndIsThenFree) {
  const std::string all = usable_cpus();
  const std::string number = SharedCpu::present();
  EXPECT_EQ(SharedCpu(number).wake_here(usable_cpus), number + " ");
  EXPECT_EQ(usable_cpus(), all);
}

TEST(SharedCpu, ACpuThatIsNotThereConfinesNothing) {
  for (const char* number : {"", "-1", "warm up", "1023", "99999999999999999999999"}) {
    EXPECT_EQ(SharedCpu(number).wake_here(usable_cpus), usable_cpus()) << number;
  }
}

}  // namespace
}  // namespace umgate
