#pragma once

#include <string>
#include <vector>

#include "model/catalog.hpp"
#include "report/document.hpp"

namespace umgate {

/// What `name` means and what moves it, with a section for each scenario, group, arm, ratio and
/// verdict that is called so. Letter case does not count. Throws InputError, with the nearest name,
/// if there is none.
std::vector<Section> explanation_of(const std::string& name, const Catalog& scenarios);

}  // namespace umgate
