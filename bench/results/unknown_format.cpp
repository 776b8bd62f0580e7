#include "results/unknown_format.hpp"

#include <array>

namespace umgate {
namespace {

struct Lookalike {
  // Text that stands near the start of such a file.
  std::string_view mark;
  std::string_view description;
};

constexpr std::array<Lookalike, 10> lookalikes = {{
    {"name,iterations,real_time",
     "Google Benchmark's CSV; save its JSON with --benchmark_out=FILE"},
    {"CPU   Iterations",
     "Google Benchmark's console table; save its JSON with --benchmark_out=FILE"},
    {"Benchmark,Device,", "nvbench's CSV; save its JSON with --json FILE"},
    {"# Devices", "nvbench's Markdown; save its JSON with --json FILE"},
    {R"("axes":)", "nvbench's list of benchmarks, or its JSON from before 2022"},
    {R"("machine_info":)", "pytest-benchmark's JSON"},
    {R"("nvbandwidth":)", "nvbandwidth's JSON"},
    {R"("command":)", "hyperfine's JSON"},
    {R"("verdict":)", "a report that umgate printed; name the run's folder instead"},
    {"[ratios]", "a threshold file, which belongs after --thresholds"},
}};

}  // namespace

std::optional<std::string> seeming_format(std::string_view text) {
  const std::string_view start = text.substr(0, 16U << 10U);
  for (const auto& [mark, description] : lookalikes) {
    if (start.find(mark) != std::string_view::npos)
      return "it seems to be " + std::string(description);
  }
  return std::nullopt;
}

}  // namespace umgate
