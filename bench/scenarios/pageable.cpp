#include "shared_arms.hpp"

namespace umgate {
namespace {

// A pageable copy may return before its data has arrived, so these are timed on the stream.
void pageable(Arms& arms) {
  add_copy(arms, "pageable-in", arms.own<Copy>(Memory::pageable, Memory::device));
  add_copy(arms, "pageable-out", arms.own<Copy>(Memory::device, Memory::pageable));
  add_pinned_in(arms);
  add_pinned_out(arms);
}

const Registration pageable_scenario =
    Scenario("pageable", pageable)
        .about("Copies of ordinary memory, which the driver stages, against pinned ones")
        .group("transfer")
        .ratio("pageable-in/pinned-in", {Part::staging, Part::link}, host_margin)
        .ratio("pageable-out/pinned-out", {Part::staging, Part::link}, host_margin);

}  // namespace
}  // namespace umgate
