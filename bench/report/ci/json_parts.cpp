#include "report/ci/json_parts.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace umgate {
namespace {

OrderedJson arm_json(const JudgedArm& arm) {
  OrderedJson object = {
      {"name", arm.name}, {"seconds", arm.seconds.value}, {"interval", interval_json(arm.seconds)}};
  if (arm.bytes > 0) object["bytes_per_second"] = arm.bytes / arm.seconds.value;
  return object;
}

OrderedJson loss_json(const JudgedRatio& ratio) {
  if (!ratio.loss) return {};
  return {{"arm", ratio.slow_arm()->name},  {"factor", ratio.loss->factor()},
          {"seconds", ratio.loss->seconds}, {"calibrated_seconds", ratio.loss->calibrated_seconds},
          {"shared", ratio.loss->shared},   {"stalls", ratio.slow_arm()->stalls}};
}

}  // namespace

std::string json_text(const OrderedJson& value, int indent) {
  std::string text = value.dump(indent, ' ', true, OrderedJson::error_handler_t::replace);
  // Only strings hold these. Escaped, they read the same, and no CI log takes them for a command.
  boost::replace_all(text, "#", "\\u0023");
  boost::replace_all(text, "<", "\\u003c");
  return text;
}

OrderedJson interval_json(const Estimate& estimate) {
  return estimate.interval ? OrderedJson::array({estimate.interval->low, estimate.interval->high})
                           : OrderedJson();
}

OrderedJson bound_json(const Bound& bound) {
  const Range range = bound.range();
  return {{"id", bound.id},
          {"min", or_null(range.min)},
          {"max", or_null(range.max)},
          {"basis", basis_text(bound)},
          {"source", source_of(bound)},
          {"size", bound.size},
          {"file", bound.file.string()},
          {"line", bound.line}};
}

OrderedJson coverage_json(const Coverage& coverage) {
  const auto consent_json = [](const Bound& bound) -> OrderedJson {
    return {{"id", bound.id},
            {"kind", bound.is<Waiver>() ? "waived" : "accepted"},
            {"reason", bound.consent()->reason},
            {"date", bound.baseline() != nullptr ? bound.baseline()->date : ""},
            {"until", bound.consent()->until},
            {"file", bound.file.string()}};
  };
  return {{"unjudged_groups", coverage.unjudged_groups},
          {"consents", array_of(coverage.consents, consent_json)},
          {"wide_margins", coverage.wide_margins},
          {"could_miss", or_null(coverage.could_miss)}};
}

OrderedJson ratio_json(const JudgedRatio& ratio, const std::string& scenario, std::size_t size) {
  return {{"id", ratio.id},
          {"value", ratio.measured() ? OrderedJson(ratio.estimate.value) : OrderedJson()},
          {"verdict", name_of(ratio.verdict)},
          {"interval", interval_json(ratio.estimate)},
          {"samples", ratio.estimate.samples},
          {"scenario", scenario},
          {"size", size},
          {"bound", ratio.bound ? bound_json(*ratio.bound) : OrderedJson()},
          {"numerator", ratio.measured() ? arm_json(ratio.numerator) : OrderedJson()},
          {"denominator", ratio.measured() ? arm_json(ratio.denominator) : OrderedJson()},
          {"note", ratio.note},
          {"fast", ratio.fast ? OrderedJson(ratio.fast->ratio) : OrderedJson()},
          {"margin", or_null(ratio.margin)},
          {"judged", ratio.measured() ? OrderedJson(ratio.judged().value) : OrderedJson()},
          {"could_miss", or_null(ratio.could_miss)},
          {"loss", loss_json(ratio)}};
}

OrderedJson problem_json(const Problem& problem) {
  return {{"verdict", name_of(problem.verdict)}, {"text", problem.text}};
}

OrderedJson cause_json(const Cause& cause) {
  return {{"name", cause.name}, {"headline", cause.headline}, {"ratios", cause.ratios}};
}

OrderedJson change_json(const FactChange& change) {
  return {{"key", change.key}, {"before", change.before}, {"after", change.after}};
}

}  // namespace umgate
