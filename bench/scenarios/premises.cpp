#include "premises.hpp"

#include <optional>
#include <string>

namespace umgate {
namespace {

int processor_id(const Device& device, Place place) {
  if (place == host) return cudaCpuDeviceId;
  return (place == gpu ? device : device.peer()).ordinal();
}

std::string processor_text(int id) {
  if (id == cudaInvalidDeviceId) return "none";
  return id == cudaCpuDeviceId ? "the host" : "GPU " + std::to_string(id);
}

// Only a managed buffer is asked about, and there is none unless the managed limit admitted it. An
// integrated GPU's driver sends every prefetch to the host, and may record that.
bool keeps_hints(const Buffer& buffer) {
  const Device& device = buffer.device();
  return buffer.memory() == Memory::managed &&
         device.attribute(cudaDevAttrConcurrentManagedAccess) != 0 &&
         device.attribute(cudaDevAttrIntegrated) == 0;
}

void check_premise(const Buffer& buffer, Place prefetched_to, std::optional<Advice> advice = {},
                   Place advised_for = host) {
  if (!keeps_hints(buffer)) return;
  const auto expect = [&](cudaMemRangeAttribute which, const char* name, int wanted, auto text) {
    int found = 0;
    check(cudaMemRangeGetAttribute(&found, sizeof found, which, buffer.data(), buffer.bytes()),
          "cudaMemRangeGetAttribute");
    if (found == wanted) return;
    throw Error(std::string("the driver did not keep a hint, so an arm cannot start as it must: ") +
                name + " is " + text(found) + ", and should be " + text(wanted));
  };
  const auto named_by = [&](Advice kind) {
    return advice == kind ? processor_id(buffer.device(), advised_for) : cudaInvalidDeviceId;
  };
  expect(cudaMemRangeAttributeLastPrefetchLocation, "LastPrefetchLocation",
         processor_id(buffer.device(), prefetched_to), processor_text);
  expect(cudaMemRangeAttributePreferredLocation, "PreferredLocation",
         named_by(Advice::preferred_location), processor_text);
  expect(cudaMemRangeAttributeAccessedBy, "AccessedBy", named_by(Advice::accessed_by),
         processor_text);
  expect(cudaMemRangeAttributeReadMostly, "ReadMostly", advice == Advice::read_mostly ? 1 : 0,
         [](int set) { return set != 0 ? "set" : "unset"; });
}

}  // namespace

void start_on(Buffer& buffer, Place place) {
  buffer.move_to(place);
  check_premise(buffer, place);
}

void start_on(VectorAdd& add, Place place) {
  for (Buffer* buffer : {&add.a, &add.b, &add.out}) start_on(*buffer, place);
}

void start_advised(Buffer& buffer, Advice advice, Place place, Place from) {
  buffer.move_to(from);
  buffer.advise(advice, place);
  check_premise(buffer, from, advice, place);
}

void start_advised(VectorAdd& add, Advice advice, Place place) {
  for (Buffer* buffer : {&add.a, &add.b, &add.out}) start_advised(*buffer, advice, place);
}

}  // namespace umgate
