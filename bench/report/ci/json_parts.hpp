#pragma once

// The objects that the JSON of runs and the JSON of comparisons both hold.

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

#include "judge/judged_run.hpp"

namespace umgate {

using OrderedJson = nlohmann::ordered_json;

/// On one line if `indent` is -1.
std::string json_text(const OrderedJson& value, int indent = 1);

template <typename Items, typename Convert>
OrderedJson array_of(const Items& items, Convert convert) {
  OrderedJson array = OrderedJson::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

template <typename Value>
OrderedJson or_null(const std::optional<Value>& value) {
  return value ? OrderedJson(*value) : OrderedJson();
}

OrderedJson interval_json(const Estimate& estimate);
OrderedJson bound_json(const Bound& bound);
OrderedJson coverage_json(const Coverage& coverage);
OrderedJson ratio_json(const JudgedRatio& ratio, const std::string& scenario, std::size_t size);
OrderedJson problem_json(const Problem& problem);
OrderedJson cause_json(const Cause& cause);
OrderedJson change_json(const FactChange& change);

}  // namespace umgate
