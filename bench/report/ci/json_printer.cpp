#include "report/ci/json_printer.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& value, int indent = 1) {
  std::string text = value.dump(indent, ' ', true, Json::error_handler_t::replace);
  // Only strings hold these. Escaped, they read the same, and no CI log takes them for a command.
  boost::replace_all(text, "#", "\\u0023");
  boost::replace_all(text, "<", "\\u003c");
  return text;
}

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json interval_json(const Estimate& estimate) {
  return estimate.interval ? Json::array({estimate.interval->low, estimate.interval->high})
                           : Json();
}

Json bound_json(const Bound& bound) {
  const Range range = bound.range();
  return {{"id", bound.id},
          {"min", range.min ? Json(*range.min) : Json()},
          {"max", range.max ? Json(*range.max) : Json()},
          {"basis", basis_text(bound)},
          {"source", source_of(bound)},
          {"size", bound.size},
          {"file", bound.file.string()},
          {"line", bound.line}};
}

Json arm_json(const JudgedArm& arm) {
  Json object = {
      {"name", arm.name}, {"seconds", arm.seconds.value}, {"interval", interval_json(arm.seconds)}};
  if (arm.bytes > 0) object["bytes_per_second"] = arm.bytes / arm.seconds.value;
  return object;
}

Json loss_json(const JudgedRatio& ratio) {
  if (!ratio.loss) return {};
  return {{"arm", ratio.slow_arm()->name},
          {"factor", ratio.loss->factor()},
          {"seconds", ratio.loss->seconds},
          {"calibrated_seconds", ratio.loss->calibrated_seconds},
          {"shared", ratio.loss->shared}};
}

Json coverage_json(const Coverage& coverage) {
  const auto consent_json = [](const Bound& bound) -> Json {
    return {{"id", bound.id},
            {"kind", bound.is<Waiver>() ? "waived" : "accepted"},
            {"reason", bound.consent()->reason},
            {"date", bound.baseline() != nullptr ? bound.baseline()->date : ""},
            {"until", bound.consent()->until},
            {"file", bound.file.string()}};
  };
  return {{"unjudged_groups", coverage.unjudged_groups},
          {"consents", array_of(coverage.consents, consent_json)},
          {"wide_margins", coverage.wide_margins}};
}

Json entry_json(const ComparedEntry& entry) {
  const auto estimate_json = [](const Estimate& estimate) -> Json {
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
          {"note", entry.note}};
}

Json ratio_json(const JudgedRatio& ratio, const std::string& scenario, std::size_t size) {
  return {{"id", ratio.id},
          {"value", ratio.measured() ? Json(ratio.estimate.value) : Json()},
          {"verdict", name_of(ratio.verdict)},
          {"interval", interval_json(ratio.estimate)},
          {"samples", ratio.estimate.samples},
          {"scenario", scenario},
          {"size", size},
          {"bound", ratio.bound ? bound_json(*ratio.bound) : Json()},
          {"numerator", ratio.measured() ? arm_json(ratio.numerator) : Json()},
          {"denominator", ratio.measured() ? arm_json(ratio.denominator) : Json()},
          {"note", ratio.note},
          {"fast", ratio.fast ? Json(ratio.fast->ratio) : Json()},
          {"margin", ratio.margin ? Json(*ratio.margin) : Json()},
          {"loss", loss_json(ratio)}};
}

Json scenario_json(const JudgedScenario& scenario) {
  return {{"name", scenario.name},         {"group", scenario.group},
          {"size", scenario.size},         {"verdict", name_of(scenario.verdict)},
          {"reason", scenario.reason},     {"notes", scenario.notes},
          {"attempts", scenario.attempts}, {"disturbances", scenario.disturbances}};
}

Json problem_json(const Problem& problem) {
  return {{"verdict", name_of(problem.verdict)}, {"text", problem.text}};
}

Json cause_json(const Cause& cause) {
  return {{"name", cause.name}, {"headline", cause.headline}, {"ratios", cause.ratios}};
}

Json change_json(const FactChange& change) {
  return {{"key", change.key}, {"before", change.before}, {"after", change.after}};
}

Json run_json(const JudgedRun& run) {
  return {{"path", run.path.string()},
          {"date", run.date},
          {"verdict", name_of(run.verdict)},
          {"reason", run.reason},
          {"simulated", run.simulated},
          {"scenarios", array_of(run.scenarios, scenario_json)},
          {"problems", array_of(full_problems(run), problem_json)},
          {"causes", array_of(run.causes, cause_json)},
          {"missing", run.missing},
          {"notes", run.notes},
          {"threshold_files", array_of(run.threshold_files(), std::mem_fn(&fs::path::native))},
          {"calibrated_driver", run.calibrated_driver ? Json(*run.calibrated_driver) : Json()},
          {"changes", array_of(run.changes, change_json)},
          {"coverage", coverage_json(run.coverage)},
          {"verdict_today", run.verdict_today ? Json(name_of(*run.verdict_today)) : Json()},
          {"environment", run.facts}};
}

Json declaration_json(const Declaration& scenario) {
  std::vector<std::string> host_bound;
  for (const auto& ratio : scenario.ratios) {
    if (ratio.host_bound) host_bound.push_back(ratio.id());
  }
  return {{"name", scenario.name},
          {"about", scenario.about},
          {"labels", labels(scenario)},
          {"needs", array_of(scenario.needs, [](Need need) { return name_of(need); })},
          {"arms", array_of(scenario.arms, std::mem_fn(&ArmDeclaration::name))},
          {"ratios", array_of(scenario.ratios, std::mem_fn(&RatioDeclaration::id))},
          {"host_bound_ratios", host_bound},
          {"sized", scenario.sized},
          {"revision", scenario.revision}};
}

Json rollout_json(const Report& report, const Rollout& rollout) {
  constexpr std::array kinds = {"slower", "not passing", "unchanged", "uncalibrated", "unjudged"};
  Json effects = Json::array();
  for (const Cohort& cohort : rollout) {
    for (const Effect& effect : cohort.effects) {
      const bool slower = effect.kind == Effect::slower;
      effects.push_back(
          {{"driver", cohort.driver},
           {"machines", array_of(effect.machines, [&](auto run) { return report.labels[run]; })},
           {"kind", kinds.at(effect.kind)},
           {"part", slower ? Json(name_of(effect.part)) : Json()},
           {"factor", slower ? Json(effect.factor) : Json()}});
    }
  }
  const JudgedRun& first = report.runs[rollout.front().machines.front()];
  return {{"gpu", value_of(first.facts, fact::gpu_name)},
          {"text", rollout_text(report, rollout)},
          {"effects", effects}};
}

Json fleet_json(const Report& report) {
  Json machines = Json::array();
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    machines.push_back({{"name", report.labels[index]},
                        {"gpu", value_of(run.facts, fact::gpu_name)},
                        {"verdict", name_of(run.verdict)},
                        {"run", index}});
  }
  const auto deviation_json = [](const Deviation& deviation) -> Json {
    return {
        {"id", title_of(deviation.ratio)}, {"value", deviation.value}, {"peers", deviation.peers}};
  };
  const auto difference_json = [&](const Difference& difference) -> Json {
    return {{"machines", array_of(difference.machines, [&](auto i) { return report.labels[i]; })},
            {"ratios", array_of(difference.ratios, deviation_json)},
            {"text", difference_text(report, difference)}};
  };
  return {
      {"machines", machines},
      {"silent", report.silent},
      {"differences", array_of(report.differences, difference_json)},
      {"rollout", array_of(report.rollouts, [&](auto& one) { return rollout_json(report, one); })}};
}

// Written piece by piece, since the tree of a long history would take many times its text.
std::string with_runs(const Json& head, const std::vector<JudgedRun>& runs) {
  std::string ratios;
  std::string details;
  const auto append = [](std::string& list, const Json& item) {
    list += (list.empty() ? "\n" : ",\n") + dump(item, -1);
  };
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const auto& scenario : runs[index].scenarios) {
      for (const auto& ratio : scenario.ratios) {
        Json object = ratio_json(ratio, scenario.name, scenario.size);
        object["run"] = index;
        append(ratios, object);
      }
    }
    append(details, run_json(runs[index]));
  }
  std::string text = dump(head, -1);
  text.back() = ',';
  return std::move(text) + "\n\"ratios\": [" + ratios + "],\n\"runs\": [" + details + "]}\n";
}

}  // namespace

std::string runs_json(const std::vector<JudgedRun>& runs) {
  return with_runs({{"verdict", name_of(worst(runs))},
                    {"simulated", std::ranges::any_of(runs, &JudgedRun::simulated)}},
                   runs);
}

std::string report_json(const Report& report, const View& /*view*/) {
  Json head = {{"verdict", name_of(report.verdict)},
               {"simulated", report.simulated},
               {"kind", name_of(report.kind)}};
  if (report.kind == Report::Kind::fleet) head["fleet"] = fleet_json(report);
  return with_runs(head, report.runs);
}

std::string benchmark_action_json(const Report& report, const View& view) {
  const bool fleet = report.kind == Report::Kind::fleet;
  std::vector<std::string> entries;
  for (std::size_t index = report.first_current(); index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    // The name keys a series, so simulated figures can never continue a real one.
    const std::string prefix =
        (run.simulated ? "simulated " : "") + (fleet ? report.labels[index] + ": " : "");
    std::string about = machine_text(run.facts) + "; " + scope_text(run);
    for (const auto& term : terms_of(run.coverage, view)) about += "; " + term;
    for (const auto& scenario : run.scenarios) {
      for (const auto& ratio : scenario.ratios) {
        if (!ratio.measured()) continue;
        Json entry = {{"name", prefix + title_of(scenario, ratio)},
                      {"unit", "ratio"},
                      {"value", ratio.estimate.value},
                      {"extra", fmt::format("{}; {}", name_of(ratio.verdict), about)}};
        if (ratio.estimate.interval) entry["range"] = interval_text(ratio.estimate);
        entries.push_back(dump(entry, -1));
      }
    }
  }
  return '[' + join(entries, ",\n ") + "]\n";
}

std::string comparison_json(const Comparison& comparison, const View& /*view*/) {
  const auto compared = [](const ComparedRatio& pair) {
    Json object = ratio_json(pair.after, pair.scenario, pair.size);
    object["before"] = ratio_json(pair.before, pair.scenario, pair.size);
    object["machine"] = pair.machine;
    return object;
  };
  return dump({{"verdict", name_of(comparison.verdict)},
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

std::string info_json(const JudgedRun& run) { return dump(run_json(run)) + '\n'; }

std::string catalog_json(const Catalog& scenarios) {
  return dump({{"scenarios", array_of(scenarios, declaration_json)}}) + '\n';
}

std::string bounds_json(const Bounds& bounds) {
  return dump({{"files", array_of(bounds.files, [](auto& file) { return file->path.string(); })},
               {"bounds", array_of(bounds.listed(), [](auto* b) { return bound_json(*b); })}}) +
         '\n';
}

}  // namespace umgate
