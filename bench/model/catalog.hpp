#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <umgate/scenario.hpp>

namespace umgate {

using Catalog = std::vector<Declaration>;

/// The groups of umgate's own scenarios, in the order in which they run.
inline constexpr std::array<std::string_view, 4> shipped_groups = {"managed", "transfer",
                                                                   "addressing", "multi-gpu"};

/// Every registered scenario, by group and name. Throws InputError if a declaration is wrong.
const Catalog& catalog();

const Declaration* find_scenario(const Catalog& scenarios, std::string_view name);

/// One value for each of a scenario's parameters.
struct Combination {
  std::map<std::string, std::string> values;
  /// What the names of its arms end in, such as "-64-pinned".
  std::string suffix;
};

/// Every combination, in the order declared. A scenario with no parameters has one, which is empty.
std::vector<Combination> combinations(const Declaration& scenario);

/// The scenario's CTest labels.
std::vector<std::string> labels(const Declaration& scenario);

std::string_view name_of(Need need);
std::string_view name_of(Part part);

/// A name that this version does not know gives `Part::other`.
Part part_named(std::string_view name);

}  // namespace umgate
