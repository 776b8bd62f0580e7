#pragma once

// Holds machines against their peers, which are those with the same model of GPU. This needs no
// calibration, and it changes no verdict.

#include <set>

#include "judge/series.hpp"

namespace umgate {

/// One ratio in which a machine stands apart.
struct Deviation {
  RatioKey ratio;
  double value = 0;
  /// The median of the peers, or the other's value where there are only two.
  double peers = 0;
};

/// A machine that differs from its peers, or two that differ from each other.
struct Difference {
  /// One or two places in the fleet's runs.
  std::vector<std::size_t> machines;
  /// The greatest first.
  std::vector<Deviation> ratios;
  /// The facts that might explain it. `before` is the peers' value, and `after` the machine's.
  std::vector<FactChange> facts;
};

/// Identical machines agree so closely that any multiple of their spread would name healthy ones.
/// So peers are allowed this much, or the closer margin if nothing else bounds the machine.
inline constexpr double usual_peer_margin = 0.2;
inline constexpr double closest_peer_margin = 0.1;

/// Places in `runs`, in groups of peers. A simulated run is never a peer of a real one.
std::vector<std::vector<std::size_t>> peer_groups(const std::vector<JudgedRun>& runs);

/// The machines at the places `newcomers` are held to the closer margin.
std::vector<Difference> find_differences(const std::vector<JudgedRun>& runs,
                                         const std::set<std::size_t>& newcomers = {});

}  // namespace umgate
