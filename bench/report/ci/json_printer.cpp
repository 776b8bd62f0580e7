#include "report/ci/json_printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "judge/drift.hpp"
#include "report/ci/json_parts.hpp"
#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

OrderedJson scenario_json(const JudgedScenario& scenario) {
  return {{"name", scenario.name},         {"group", scenario.group},
          {"size", scenario.size},         {"verdict", name_of(scenario.verdict)},
          {"reason", scenario.reason},     {"notes", scenario.notes},
          {"attempts", scenario.attempts}, {"disturbances", scenario.disturbances}};
}

OrderedJson drift_json(const TotalDrift& drift) {
  return {
      {"arm", drift.arm}, {"ratio", drift.ratio}, {"change", drift.change}, {"since", drift.since}};
}

OrderedJson run_json(const JudgedRun& run) {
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
          {"calibrated_driver", or_null(run.calibrated_driver)},
          {"changes", array_of(run.changes, change_json)},
          {"drift", array_of(total_drifts(run), drift_json)},
          {"coverage", coverage_json(run.coverage)},
          {"verdict_today",
           run.verdict_today ? OrderedJson(name_of(*run.verdict_today)) : OrderedJson()},
          {"environment", run.facts}};
}

OrderedJson declaration_json(const Declaration& scenario) {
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

OrderedJson rollout_json(const Report& report, const Rollout& rollout) {
  constexpr std::array kinds = {"slower",   "not passing",      "unchanged", "uncalibrated",
                                "unjudged", "slower otherwise", "accepted"};
  OrderedJson effects = OrderedJson::array();
  for (const Cohort& cohort : rollout) {
    for (const Effect& effect : cohort.effects) {
      const bool slower = effect.kind == Effect::slower;
      effects.push_back(
          {{"driver", cohort.driver},
           {"machines", array_of(effect.machines, [&](auto run) { return report.labels[run]; })},
           {"kind", kinds.at(effect.kind)},
           {"part", slower ? OrderedJson(name_of(effect.part)) : OrderedJson()},
           {"factor", slower ? OrderedJson(effect.factor) : OrderedJson()}});
    }
  }
  const JudgedRun& first = report.runs[rollout.front().machines.front()];
  return {{"gpu", value_of(first.facts, fact::gpu_name)},
          {"text", rollout_text(report, rollout)},
          {"effects", effects}};
}

OrderedJson level_changes_json(const Report& report) {
  OrderedJson all = OrderedJson::array();
  for (std::size_t index = 0; index < report.lives.size(); ++index) {
    for (const LevelChange& change : report.lives[index].history.changes) {
      all.push_back(
          {{"machine", machine_name_of(report, report.first_current() + index)},
           {"arm", change.arm},
           {"against", change.against.empty() ? OrderedJson() : OrderedJson(change.against)},
           {"scenarios", change.scenarios},
           {"size", change.size},
           {"change", change.change},
           {"gradual", change.gradual},
           {"from", change.from},
           {"to", change.to},
           {"with", array_of(change.with, change_json)},
           {"meanwhile", change.meanwhile}});
    }
  }
  return all;
}

OrderedJson noisy_links_json(const Report& report) {
  OrderedJson all = OrderedJson::array();
  for (std::size_t index = 0; index < report.lives.size(); ++index) {
    if (const auto& noise = report.lives[index].history.link_noise) {
      all.push_back({{"machine", machine_name_of(report, report.first_current() + index)},
                     {"least_change", *noise}});
    }
  }
  return all;
}

OrderedJson trend_json(const Trend& trend) {
  const auto row_json = [](const Trend::Row& row) -> OrderedJson {
    return {{"id", title_of(row.key)}, {"values", array_of(row.levels, [](const Estimate& level) {
                                          return level.samples == 0 ? OrderedJson()
                                                                    : OrderedJson(level.value);
                                        })}};
  };
  return {{"gpu", trend.gpu}, {"dates", trend.dates}, {"ratios", array_of(trend.rows, row_json)}};
}

OrderedJson calibration_json(const MachineLife& life, const JudgedRun& run) {
  if (life.calibrated.empty()) return {};
  return {{"date", life.calibrated},
          {"age_days", or_null(life.calibration_age)},
          {"driver", run.calibrated_driver.value_or(unknown)},
          {"acceptances", coverage_json(run.coverage).at("consents")}};
}

OrderedJson fleet_json(const Report& report) {
  auto silent = report.silent;
  OrderedJson machines = OrderedJson::array();
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    const MachineLife& life = report.lives[index];
    if (life.too_old) silent.push_back(report.labels[index]);
    machines.push_back(
        {{"name", report.labels[index]},
         {"gpu", value_of(run.facts, fact::gpu_name)},
         {"verdict", name_of(run.verdict)},
         {"run", index},
         {"new_card", life.new_card.empty() ? OrderedJson() : OrderedJson(life.new_card)},
         {"calibration", calibration_json(life, run)}});
  }
  const auto deviation_json = [](const Deviation& deviation) -> OrderedJson {
    return {
        {"id", title_of(deviation.ratio)}, {"value", deviation.value}, {"peers", deviation.peers}};
  };
  const auto difference_json = [&](const Difference& difference) -> OrderedJson {
    return {{"machines", array_of(difference.machines, [&](auto i) { return report.labels[i]; })},
            {"ratios", array_of(difference.ratios, deviation_json)},
            {"text", difference_text(report, difference)}};
  };
  return {
      {"machines", machines},
      {"silent", silent},
      {"differences", array_of(report.differences, difference_json)},
      {"rollout", array_of(report.rollouts, [&](auto& one) { return rollout_json(report, one); })}};
}

// Written piece by piece, since the tree of a long history would take many times its text.
std::string with_runs(const OrderedJson& head, const std::vector<JudgedRun>& runs) {
  std::string ratios;
  std::string details;
  const auto append = [](std::string& list, const OrderedJson& item) {
    list += (list.empty() ? "\n" : ",\n") + json_text(item, -1);
  };
  for (std::size_t index = 0; index < runs.size(); ++index) {
    for (const auto& scenario : runs[index].scenarios) {
      for (const auto& ratio : scenario.ratios) {
        OrderedJson object = ratio_json(ratio, scenario.name, scenario.size);
        object["run"] = index;
        append(ratios, object);
      }
    }
    append(details, run_json(runs[index]));
  }
  std::string text = json_text(head, -1);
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
  OrderedJson head = {
      {"verdict", name_of(report.verdict)},    {"simulated", report.simulated},
      {"kind", name_of(report.kind)},          {"level_changes", level_changes_json(report)},
      {"too_noisy", noisy_links_json(report)}, {"trends", array_of(report.trends, trend_json)}};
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
        OrderedJson entry = {{"name", prefix + title_of(scenario, ratio)},
                             {"unit", "ratio"},
                             {"value", ratio.estimate.value},
                             {"extra", fmt::format("{}; {}", name_of(ratio.verdict), about)}};
        if (ratio.estimate.interval) entry["range"] = interval_text(ratio.estimate);
        entries.push_back(json_text(entry, -1));
      }
    }
  }
  return '[' + join(entries, ",\n ") + "]\n";
}

std::string info_json(const JudgedRun& run) { return json_text(run_json(run)) + '\n'; }

std::string catalog_json(const Catalog& scenarios) {
  return json_text({{"scenarios", array_of(scenarios, declaration_json)}}) + '\n';
}

std::string bounds_json(const Bounds& bounds) {
  return json_text(
             {{"files", array_of(bounds.files, [](auto& file) { return file->path.string(); })},
              {"bounds", array_of(bounds.listed(), [](auto* b) { return bound_json(*b); })}}) +
         '\n';
}

}  // namespace umgate
