#include <optional>

#include <umgate/umgate.hpp>

namespace umgate {
namespace {

// Under demand paging a launch ignores memory that its kernel does not use. On limited platforms it
// first moves every page that the host has touched.
void launch_overhead(Arms& arms) {
  constexpr int repeats = 15;
  Device& device = arms.device();
  auto& pages = arms.own<std::optional<Buffer>>();
  const auto launch = [&] {
    device.stream().launch_nothing();
    device.stream().synchronize();
  };
  // What is allocated is the variable, so arms cannot keep allocations side by side.
  const auto allocate = [&pages, &device, launch](std::size_t count) {
    if (pages && pages->count() != count * page_stride) pages.reset();
    if (!pages && count > 0)
      pages.emplace(device, Memory::managed, count * page_stride).fill(Pattern::a);
    // Takes away whatever the fill or an earlier arm has touched.
    launch();
  };
  const auto touch = [&] { pages->read_on_host({Pattern::a, page_stride, Pattern::a}); };
  const auto add = [&](const char* name, std::size_t count, bool touched) {
    arms.add(name).repeat(repeats).time_on_host(launch).prepare([=] {
      allocate(count);
      if (touched) touch();
    });
  };
  add("launch", 0, false);
  add("launch-4096-idle", 4096, false);
  add("launch-64-touched", 64, true);
  add("launch-4096-touched", 4096, true);
  arms.add("stores-4096").repeat(repeats).time_on_host(touch).prepare([=] { allocate(4096); });
}

const Registration launch_overhead_scenario =
    Scenario("launch-overhead", launch_overhead)
        .about("A null launch and synchronize with 0 to 4,096 managed pages, touched or not")
        .group("managed")
        .unsized()
        .needs(Need::managed)
        .ratio("launch-4096-idle/launch", {Part::calls, Part::calls}, host_margin)
        .ratio("launch-64-touched/launch", {Part::calls, Part::calls}, host_margin)
        .ratio("launch-4096-touched/launch", {Part::calls, Part::calls}, host_margin)
        .ratio("stores-4096/launch", {Part::host, Part::calls}, host_margin);

}  // namespace
}  // namespace umgate
