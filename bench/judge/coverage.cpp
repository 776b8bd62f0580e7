#include "judge/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "judge/drift.hpp"
#include "judge/margins.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

constexpr std::array capability_keys = {fact::managed, fact::concurrent, fact::pageable,
                                        fact::host_tables};

// Whether any scenario of the run has a ratio for which `test(scenario, ratio)` holds.
template <typename Test>
bool any_ratio(const JudgedRun& run, Test test) {
  return std::ranges::any_of(run.scenarios, [&](const JudgedScenario& scenario) {
    return std::ranges::any_of(scenario.ratios, [&](auto& ratio) { return test(scenario, ratio); });
  });
}

// An inconclusive ratio was measured against a bound, and still nothing is known of it.
bool was_decided(const JudgedRatio& ratio) {
  return is_green(ratio.verdict) || ratio.verdict == Verdict::fail;
}

bool supports(const Facts& facts, const std::string& group) {
  if (value_of(facts, fact::concurrent) == "0") return false;
  return group != "multi-gpu" || value_of(facts, fact::gpu_count) != "1";
}

std::optional<Problem> unmet(const JudgedRun& run, const std::string& group) {
  const auto any_in_group = [&](auto test) {
    return any_ratio(run, [&](const JudgedScenario& scenario, const JudgedRatio& ratio) {
      return (group == "calibration" || scenario.group == group) && test(scenario, ratio);
    });
  };
  const auto counts = [&](const JudgedRatio& ratio) {
    return group == "calibration" ? ratio.margin && !(ratio.bound && ratio.bound->is<Accepted>())
                                  : was_decided(ratio);
  };
  // At another size, the few scenarios that have no size must not stand in for the rest.
  const bool other_size =
      any_in_group([&](auto&, auto& ratio) { return ratio.other_size && !counts(ratio); });
  if (any_in_group(
          [&](auto& in, auto& ratio) { return counts(ratio) && (in.sized || !other_size); })) {
    return std::nullopt;
  }
  std::string why = other_size ? "the bounds hold for another size" : "";
  if (group == "calibration") {
    if (run.bounds.calibrations().empty()) why.clear();
    if (run.facts.contains(fact::against)) why = "--against takes its place";
    return Problem{Verdict::error,
                   "--require calibration: no calibration applied" +
                       (why.empty() ? "; run umgate calibrate, and check --thresholds and --machine"
                                    : ": " + why)};
  }
  if (!supports(run.facts, group)) return std::nullopt;
  if (any_in_group([](auto&, auto& ratio) { return ratio.verdict == Verdict::inconclusive; })) {
    why = "those that were measured are inconclusive";
  }
  for (const auto& scenario : run.scenarios) {
    if (why.empty() && scenario.group == group) why = scenario.reason;
  }
  return Problem{Verdict::error,
                 fmt::format("--require {}: no ratio of that group was judged: {}", group,
                             why.empty() ? "none that has a bound was run" : why)};
}

std::string capability_text(const std::string& key, const Facts& before) {
  const bool hmm = key == fact::pageable && value_of(before, fact::host_tables) != "1";
  const std::map<std::string, std::string> names = {
      {fact::managed, "managed memory"},
      {fact::concurrent, "concurrent access to managed memory"},
      {fact::pageable, hmm ? "HMM" : "access to system memory"},
      {fact::host_tables, "ATS"}};
  return fmt::format("lost capability: {} is off ({} went from 1 to 0){}", names.at(key),
                     key.substr(key.find('.') + 1),
                     hmm ? "; check uvm_disable_hmm, the open kernel module and the kernel" : "");
}

// Calibrations of format 1 hold such scenarios on integrated GPUs, where they measured nothing.
bool never_migrated(const ThresholdFile& calibration, const std::string& name) {
  const Declaration* scenario = find_scenario(catalog(), name);
  return scenario != nullptr && std::ranges::count(scenario->needs, Need::migration) > 0 &&
         value_of(calibration.calibration.value().facts, fact::gpu_class) == "integrated";
}

// Why the scenario, which ran or tried to, did not measure a ratio of its own. Empty if it did.
std::string why_unmeasured(const JudgedScenario& scenario, const std::string& id) {
  const auto ratio = std::ranges::find(scenario.ratios, id, &JudgedRatio::id);
  if (ratio == scenario.ratios.end() && !scenario.ratios.empty()) {
    return scenario.name + " no longer declares it";
  }
  const bool omitted = ratio != scenario.ratios.end() && ratio->verdict == Verdict::not_measured;
  if (!omitted && scenario.verdict != Verdict::skipped) return "";
  const std::string& reason = omitted ? ratio->note : scenario.reason;
  return reason.empty() ? "no reason was given" : reason;
}

// The calibrated ratios that the run tried and could not measure, by the reason. A bound of another
// revision would not have judged the run, and so promises nothing of it. What the user's own
// options leave out, another size included, counts only if `strict`.
std::map<std::string, std::vector<std::string>> unmeasured_ratios(const ThresholdFile& calibration,
                                                                  const JudgedRun& run,
                                                                  bool strict) {
  const auto fits = [&](const JudgedScenario& scenario) {
    return !scenario.sized || same_size(scenario.size, calibration.size);
  };
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& scenario : run.scenarios) {
    if ((scenario.by_choice && !strict) || never_migrated(calibration, scenario.name)) continue;
    const bool other_size = !fits(scenario);
    const bool also_at_size = std::ranges::any_of(
        run.scenarios, [&](auto& other) { return other.name == scenario.name && fits(other); });
    if (other_size && (!strict || also_at_size)) continue;
    for (const auto& bound : calibration.bounds) {
      const Baseline* baseline = bound.baseline();
      if (baseline == nullptr || baseline->scenario != scenario.name ||
          baseline->revision != scenario.revision || run.bounds.waiver(bound.id) != nullptr) {
        continue;
      }
      const auto why = other_size
                           ? "--size leaves out the calibrated " + size_text(calibration.size)
                           : why_unmeasured(scenario, bound.id);
      if (!why.empty()) add_once(by_reason[why], bound.id);
    }
  }
  return by_reason;
}

// The ratios that a calibration could bound, and of which none has an entry. A scenario that has no
// entry at all stands for its ratios. An entry that was set aside has a note of its own.
std::vector<std::string> uncalibrated_names(const JudgedRun& run) {
  std::set<std::string> ratios;
  std::set<std::string> scenarios;
  for (const Bound* bound : run.bounds.listed()) {
    if (bound->baseline() == nullptr) continue;
    ratios.insert(bound->id);
    scenarios.insert(bound->baseline()->scenario);
  }
  std::vector<std::string> names;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.measured() && ratio.calibrated && !ratios.contains(ratio.id))
        add_once(names, scenarios.contains(scenario.name) ? ratio.id : scenario.name);
    }
  }
  return names;
}

void add_consent(Coverage& coverage, const Bound& consent) {
  const auto same = [&](const Bound& other) {
    return other.id == consent.id && *other.consent() == *consent.consent();
  };
  if (std::ranges::none_of(coverage.consents, same)) coverage.consents.push_back(consent);
}

}  // namespace

std::vector<std::string> capabilities_in(const Facts& facts) {
  std::vector<std::string> keys;
  std::ranges::copy_if(capability_keys, std::back_inserter(keys),
                       [&](const char* key) { return value_of(facts, key) == "1"; });
  return keys;
}

std::vector<LostCapability> lost_capabilities(const ThresholdFile& calibration,
                                              const JudgedRun& run, bool strict) {
  const Facts& before = calibration.calibration.value().facts;
  std::vector<LostCapability> lost;
  for (const auto& key : capabilities_in(before)) {
    if (value_of(run.facts, key) != "0" || run.bounds.waiver(key) != nullptr) continue;
    lost.push_back({{key}, {Verdict::fail, capability_text(key, before)}});
  }
  // A lost capability already explains the scenarios that needed it. Otherwise there is one problem
  // a reason, since one stray limit skips many scenarios.
  const bool explained = !lost.empty();
  for (const auto& [reason, ids] : unmeasured_ratios(calibration, run, strict)) {
    if (explained) {
      lost.back().ids.insert(lost.back().ids.end(), ids.begin(), ids.end());
    } else {
      lost.push_back({ids,
                      {Verdict::fail, fmt::format("calibrated, and no longer measured ({}): {}",
                                                  reason, join(ids))}});
    }
  }
  return lost;
}

std::vector<Problem> unmet_requirements(const JudgedRun& run,
                                        const std::vector<std::string>& required) {
  std::vector<Problem> problems;
  for (const auto& group : required) {
    if (auto problem = unmet(run, group)) problems.push_back(std::move(*problem));
  }
  return problems;
}

std::vector<std::string> unjudged_groups(const JudgedRun& run, const Catalog& scenarios) {
  std::vector<std::string> groups;
  // Another program's benchmarks were never meant to cover umgate's groups.
  if (std::ranges::count(run.scenarios, custom_scenario, &JudgedScenario::name) ==
          std::ssize(run.scenarios) &&
      !run.facts.contains(fact::gpu_uuid)) {
    return groups;
  }
  for (const auto& scenario : scenarios) add_once(groups, scenario.group);
  for (const auto& scenario : run.scenarios) add_once(groups, scenario.group);
  std::erase_if(groups, [&](const std::string& group) {
    return any_ratio(
        run, [&](auto& in, auto& ratio) { return in.group == group && was_decided(ratio); });
  });
  return groups;
}

void add_to_coverage(Coverage& coverage, const std::vector<JudgedRatio>& ratios,
                     const Bounds& bounds) {
  for (const JudgedRatio& ratio : ratios) {
    coverage.could_miss = std::max(coverage.could_miss, ratio.could_miss);
    if (ratio.margin && is_wide(ratio, *ratio.margin)) {
      add_once(coverage.wide_margins, fmt::format("{} ({:.0f}%)", ratio.id, 100 * *ratio.margin));
    }
  }
  // All of them, whether or not their ratios ran: a waiver may be the very reason that one did not.
  for (const Bound* bound : bounds.listed()) {
    if (bound->consent() != nullptr && bound->consent()->holds_on(bounds.date))
      add_consent(coverage, *bound);
  }
}

void note_calibration(JudgedRun& run, const Catalog& scenarios) {
  const auto files = run.bounds.calibrations();
  if (files.empty()) return;
  const Facts& calibrated = files.front()->calibration.value().facts;
  run.calibrated_driver = driver_name(calibrated);
  run.changes = changes(calibrated, run.facts);
  for (const ThresholdFile* file : files) {
    for (const auto& bound : file->bounds) {
      if (bound.baseline() == nullptr || bound.entries) continue;
      const std::string& name = bound.baseline()->scenario;
      const auto ran = std::ranges::find(run.scenarios, name, &JudgedScenario::name);
      if (ran != run.scenarios.end() && ran->verdict == Verdict::skipped && !ran->by_choice &&
          ran->revision != bound.baseline()->revision) {
        add_once(run.notes, name + " was calibrated at another revision, and is now skipped");
      }
      if (find_scenario(scenarios, name) == nullptr && ran == run.scenarios.end()) {
        add_once(run.notes,
                 fmt::format(
                     "{} has entries for an unknown scenario, {}: remove them and calibrate again",
                     file->path.filename().string(), name));
      }
    }
  }
  add_once(run.notes, drift_note(run));
  if (const auto names = uncalibrated_names(run); !names.empty()) {
    run.notes.push_back("not in the calibration, so a small loss passes: " + join(names));
  }
  if (any_ratio(run, [](auto&, auto& ratio) { return ratio.verdict == Verdict::improved; })) {
    run.notes.emplace_back("something improved: calibrate again, so that the gain is guarded too");
  }
}

}  // namespace umgate
