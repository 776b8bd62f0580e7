#include "premises.hpp"
#include "shared_arms.hpp"

namespace umgate {
namespace {

void fill_inputs(VectorAdd& add) {
  add.a.fill_on_host(Pattern::a);
  add.b.fill_on_host(Pattern::b);
}

void read_output(VectorAdd& add) {
  add.out.device().stream().synchronize();
  add.out.read_on_host({Pattern::sum});
  add.mark_verified();
}

void poison(VectorAdd& add) {
  for (Buffer* buffer : {&add.a, &add.b, &add.out}) buffer->fill(Pattern::poison);
}

void add_managed_trips(Arms& arms, std::size_t count) {
  Device& device = arms.device();
  auto& add = arms.own<VectorAdd>(Memory::managed, count);
  const bool paging = device.attribute(cudaDevAttrConcurrentManagedAccess) != 0;
  const auto hint = [paging](Buffer& buffer, Place place) {
    paging ? buffer.prefetch(place) : buffer.attach(place);
  };
  const auto reset = [&] {
    start_on(add, host);
    poison(add);
  };
  // A limited platform moves these pages at the next launch, which must not be another arm's.
  const auto hand_back = [&add, &device, paging] {
    if (paging) return;
    add.out.attach(gpu);
    device.stream().launch_nothing();
  };
  arms.add("trip-managed").prepare(reset).verify(hand_back).time_on_host([&] {
    fill_inputs(add);
    add.launch();
    read_output(add);
  });
  arms.add("trip-hinted").prepare(reset).verify(hand_back).time_on_host([&add, hint] {
    fill_inputs(add);
    for (Buffer* buffer : {&add.a, &add.b, &add.out}) hint(*buffer, gpu);
    add.launch();
    hint(add.out, host);
    read_output(add);
  });
}

void round_trip(Arms& arms) {
  const std::size_t count = share_of_size(arms.device(), 4);
  add_managed_trips(arms, count);
  auto& staged = arms.own<VectorAdd>(Memory::pinned, count);
  auto& add = arms.own<VectorAdd>(Memory::device, count);
  arms.add("trip-explicit")
      .prepare([&] {
        poison(staged);
        poison(add);
      })
      .time_on_host([&] {
        fill_inputs(staged);
        add.a.copy_from(staged.a);
        add.b.copy_from(staged.b);
        add.launch();
        staged.out.copy_from(add.out);
        read_output(staged);
      });
}

const Registration round_trip_scenario =
    Scenario("round-trip", round_trip)
        .about("Fill, launch, synchronize and read: managed against explicit, end to end")
        .group("managed")
        .revision(2)
        .needs(Need::managed)
        .ratio("trip-managed/trip-explicit", {Part::faults, Part::link}, host_margin)
        .ratio("trip-hinted/trip-explicit", {Part::migration, Part::link}, host_margin);

}  // namespace
}  // namespace umgate
