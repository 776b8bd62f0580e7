#include "report/ci/json_parts.hpp"
#include "report/ci/json_printer.hpp"

namespace umgate {
namespace {

OrderedJson entry_json(const ComparedEntry& entry) {
  const auto estimate_json = [](const Estimate& estimate) -> OrderedJson {
    if (estimate.samples == 0) return {};
    return {{"value", estimate.value},
            {"interval", interval_json(estimate)},
            {"samples", estimate.samples}};
  };
  return {{"name", entry.name},
          {"verdict", name_of(entry.verdict)},
          {"before", estimate_json(entry.before)},
          {"after", estimate_json(entry.after)},
          {"change", estimate_json(entry.change)},
          {"metric", entry.metric},
          {"statistic", entry.statistic},
          {"tolerance", or_null(entry.tolerance)},
          {"could_miss", or_null(entry.could_miss)},
          {"note", entry.note}};
}

}  // namespace

std::string comparison_json(const Comparison& comparison, const View& /*view*/) {
  const auto compared = [](const ComparedRatio& pair) {
    OrderedJson object = ratio_json(pair.after, pair.scenario, pair.size);
    object["before"] = ratio_json(pair.before, pair.scenario, pair.size);
    object["machine"] = pair.machine;
    return object;
  };
  return json_text({{"verdict", name_of(comparison.verdict)},
                    {"simulated", comparison.simulated},
                    {"ratios", array_of(comparison.ratios, compared)},
                    {"entries", array_of(comparison.entries, entry_json)},
                    {"coverage", coverage_json(comparison.coverage)},
                    {"changes", array_of(comparison.changes, change_json)},
                    {"problems", array_of(comparison.problems, problem_json)},
                    {"causes", array_of(comparison.causes, cause_json)},
                    {"notes", comparison.notes}}) +
         '\n';
}

}  // namespace umgate
