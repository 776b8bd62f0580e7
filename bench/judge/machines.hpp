#pragma once

// Tells machines apart, and follows each one across a replaced card.

#include <cstddef>
#include <string>
#include <vector>

#include "judge/series.hpp"

namespace umgate {

/// One GPU, with the cards that it replaced; or a pool.
struct Machine {
  /// With the start of the GPU's UUID where several have one name.
  std::string name;
  /// Places among all the runs, in order of date.
  std::vector<std::size_t> places;
  /// How many of them, at the start, came before its present card was last put in.
  std::size_t removed = 0;
  /// The name by which it was expected, if any.
  std::string expected = {};

  [[nodiscard]] RunList runs_in(const std::vector<JudgedRun>& all) const;
};

/// One for each GPU, in order of name. An expected name is a pool's, a folder's or a host's.
std::vector<Machine> machines_of(const std::vector<JudgedRun>& runs,
                                 const std::vector<std::string>& expected = {});

/// The same, but if all runs are of one pool of like machines with one GPU each, that is one.
std::vector<Machine> histories_of(const std::vector<JudgedRun>& runs);

}  // namespace umgate
