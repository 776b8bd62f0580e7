// Scenarios with parameters and with the benchmarks of benchmarks.cpp, for test_package.py.

#include <cstdlib>

#include <umgate/umgate.hpp>

namespace {

using namespace umgate;

void pieces(Arms& arms) {
  const auto count = arms.number("count");
  const Memory memory = arms.parameter("memory") == "pinned" ? Memory::pinned : Memory::pageable;
  auto& copy = arms.own<Copy>(memory, Memory::device);
  arms.add("single").time([&] { copy.run(); });
  if (count == 4 && memory == Memory::pageable) return arms.omit("several", "too slow");
  arms.add("several").time([&copy, count] {
    for (int i = 0; i < count; ++i) copy.run();
  });
}

const Registration pieces_scenario = Scenario("pieces", pieces)
                                         .parameter("count", {2, 4})
                                         .parameter("memory", {"pinned", "pageable"})
                                         .arm("single")
                                         .arm("several")
                                         .ratio("several/single");

void table(Arms& arms) {
  arms.add("spin").time([&] { arms.device().stream().launch_spin(100e-6); });
}

const Registration table_scenario = Scenario("table", table)
                                        .parameter("rows", {100, 1000})
                                        .benchmark("lookup", "Table/Lookup/{rows}", Part::gpu)
                                        .arm("spin", Part::gpu)
                                        .ratio("lookup/spin");

// The test names the benchmark, so that one program shows every outcome.
const char* const chosen = std::getenv("CHOSEN");

const Registration chosen_scenario = Scenario("chosen")
                                         .benchmark("chosen", chosen != nullptr ? chosen : "plain")
                                         .benchmark("reference", "Table/Lookup/100/manual_time")
                                         .ratio("chosen/reference");

const Registration migrating_scenario =
    Scenario("migrating").needs(Need::managed).benchmark("migrating", "migrating");

Scenario mistaken() {
  Scenario scenario("mistaken");
  if (const char* value = std::getenv("VALUE")) {
    scenario.parameter("value", *value != '\0' ? std::vector{value} : std::vector<const char*>());
  }
  return scenario;
}

const Registration mistaken_scenario = mistaken();

}  // namespace
