#include "shared_arms.hpp"

namespace umgate {
namespace {

constexpr std::size_t list_nodes = 1024;
constexpr std::size_t list_spacing = 4096;

void peer_access(Arms& arms) {
  Device& device = arms.device();
  Device& other = device.peer();
  device.enable_peer_access();
  auto& copy = arms.own<Copy>(Buffer(device, Memory::device), Buffer(other, Memory::device));
  add_copy(arms, "peer-copy", copy);

  auto& staging = arms.own<Buffer>(Memory::portable);
  const Stream& main = device.stream();
  arms.add("staged-copy")
      .moves(staging.bytes())
      .prepare([&] { staging.fill(Pattern::poison); })
      .time([&] {
        staging.copy_from(copy.source);
        other.stream().wait_for(main);
        copy.destination.copy_from(staging);
        main.wait_for(other.stream());
      })
      .verify([&] { copy.destination.verify(Pattern::a); });

  // The far list holds the other GPU's own pointers, which only unified addressing makes valid
  // here.
  const auto& far = arms.own<Chase>(other, Memory::device, list_nodes, list_spacing);
  const auto& near = arms.own<Chase>(Memory::device, list_nodes, list_spacing);
  arms.add("chase-peer").time([&] { far.launch(main); });
  arms.add("chase-local").time([&] { near.launch(main); });
}

const Registration peer_access_scenario =
    Scenario("peer-access", peer_access)
        .about("A peer copy against staging through the host; a list in another GPU's memory")
        .group("multi-gpu")
        .needs(Need::second_gpu)
        .ratio("peer-copy/staged-copy", {Part::peer, Part::link})
        .ratio("chase-peer/chase-local", {Part::peer, Part::gpu});

}  // namespace
}  // namespace umgate
