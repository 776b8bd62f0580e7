#include "results/result_writer.hpp"

#include <nlohmann/json.hpp>

#include <utility>

#include "model/catalog.hpp"
#include "results/result_format.hpp"

namespace umgate {
namespace {

using OrderedJson = nlohmann::ordered_json;

std::string dump(const OrderedJson& value, int indent) {
  return value.dump(indent, ' ', false, OrderedJson::error_handler_t::replace);
}

OrderedJson ratio_json(const RatioDeclaration& ratio) {
  OrderedJson entry = {{"numerator", ratio.numerator.name},
                       {"denominator", ratio.denominator.name},
                       {"parts", OrderedJson::array({name_of(ratio.numerator.part),
                                                     name_of(ratio.denominator.part)})}};
  if (ratio.when_low) entry["when_low"] = name_of(*ratio.when_low);
  if (ratio.host_bound) entry["host_bound"] = true;
  if (!ratio.calibrated) entry["calibrated"] = false;
  if (ratio.host_scale != 1) entry["host_scale"] = ratio.host_scale;
  return entry;
}

OrderedJson own_json(const OwnResult& result, const std::string& name) {
  return {{"format", result_format},
          {"version", UMGATE_VERSION},
          {"simulated", result.simulated},
          {"run", result.run},
          {"scenario", name},
          {"status", status_names.at(static_cast<std::size_t>(result.status))},
          {"reason", result.reason},
          {"environment", result.facts}};
}

OrderedJson other_side_json(const OtherSide& side, const Declaration& scenario) {
  OrderedJson arms = OrderedJson::array();
  for (const auto& arm : scenario.arms) {
    arms.push_back({{"name", arm.name}, {"part", name_of(arm.part)}});
  }
  return {{"tolerance", side.terms.tolerance},
          {"host_tolerance", side.terms.host_tolerance},
          {"keep_sides", side.terms.keep_sides},
          {"absence", side.absence},
          {"why_by_process", side.why_by_process},
          {"arms", arms},
          {"environment", side.facts}};
}

OrderedJson attempt_json(const Attempt& attempt) {
  OrderedJson ratios = OrderedJson::array();
  for (const auto& ratio : attempt.scenario.ratios) ratios.push_back(ratio_json(ratio));
  OrderedJson processes = OrderedJson::array();
  for (const auto& process : attempt.processes) {
    processes.push_back({{"end", process.end},
                         {"disturbances", process.disturbances},
                         {"neighbour", process.neighbour}});
    if (process.waited > 0) processes.back()["waited_s"] = process.waited;
    if (process.memory_latency > 0) {
      processes.back()["memory_latency_ns"] = process.memory_latency * 1e9;
    }
  }
  OrderedJson own = own_json(attempt, attempt.scenario.name);
  own.update({{"group", attempt.scenario.group},
              {"revision", attempt.scenario.revision},
              {"sized", attempt.scenario.sized},
              {"size", attempt.size},
              {"patience_s", attempt.patience},
              {"notes", attempt.notes},
              {"omitted", attempt.omitted},
              {"ratios", ratios},
              {"processes", processes}});
  if (attempt.against) {
    own["format"] = paired_result_format;
    own["against"] = other_side_json(*attempt.against, attempt.scenario);
  }
  return own;
}

OrderedJson sample_json(const Sample& sample) {
  // Google Benchmark's compare.py insists on a cpu_time.
  OrderedJson entry = {{"name", sample.name},
                       {"run_type", "iteration"},
                       {"iterations", 1},
                       {"real_time", sample.seconds * 1e3},
                       {"cpu_time", sample.seconds * 1e3},
                       {"time_unit", "ms"},
                       {"process", sample.process},
                       {"round", sample.round}};
  if (sample.bytes > 0) entry["bytes"] = static_cast<std::size_t>(sample.bytes);
  return entry;
}

std::string file_text(const OwnResult& result, const OrderedJson& own,
                      const std::vector<Sample>& samples) {
  const OrderedJson context = {
      {"date", result.date}, {"host_name", value_of(result.facts, fact::host)}, {"umgate", own}};
  std::string text = "{\n\"context\": " + dump(context, 1) + ",\n\"benchmarks\": [";
  // One line a sample keeps files small and easy to search.
  for (const char* separator = "\n"; const auto& sample : samples) {
    text += std::exchange(separator, ",\n") + dump(sample_json(sample), -1);
  }
  return text + "\n]\n}\n";
}

}  // namespace

std::string result_text(const Attempt& attempt) {
  std::vector<Sample> samples = attempt.samples;
  if (attempt.against) {
    for (const Sample& sample : attempt.against->samples) {
      samples.emplace_back(sample).name.insert(0, other_side_prefix);
    }
  }
  return file_text(attempt, attempt_json(attempt), samples);
}

std::string result_text(const Inspection& inspection) {
  OrderedJson own = own_json(inspection, inspection_name);
  own["suite"] = inspection.suite;
  own["awaits_summary"] = inspection.awaits_summary;
  return file_text(inspection, own, {});
}

}  // namespace umgate
