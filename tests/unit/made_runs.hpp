#pragma once

// Runs and threshold files that are made in memory, for testing the judge without a process.

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "judge/calibration.hpp"
#include "judge/judge.hpp"

namespace umgate::made {

/// Each arm's time in seconds, in one process.
using Times = std::map<std::string, double>;

inline const Facts machine = {{fact::gpu_name, "Made GPU"},  {fact::gpu_uuid, "GPU-1"},
                              {fact::driver, "580"},         {fact::toolkit, "13.0"},
                              {fact::gpu_class, "discrete"}, {fact::pageable, "1"}};

/// A scenario with a ratio between each arm and the next.
inline Declaration chain(const std::string& name, const std::string& group,
                         const std::vector<ArmDeclaration>& arms) {
  Declaration scenario;
  scenario.name = name;
  scenario.group = group;
  scenario.arms = arms;
  for (std::size_t index = 1; index < arms.size(); ++index) {
    scenario.ratios.push_back({arms[index - 1], arms[index], std::nullopt});
  }
  return scenario;
}

/// `link` has copy/kernel and kernel/floor. `cold` has fault/copy.
inline const Catalog scenarios = {
    chain("link", "transfer",
          {{"copy", Part::link}, {"kernel", Part::gpu}, {"floor", Part::constant}}),
    chain("cold", "managed", {{"fault", Part::faults}, {"copy", Part::link}})};

inline const Times healthy = {{"fault", 8e-3}, {"copy", 1e-3}, {"kernel", 1e-4}, {"floor", 8e-5}};

inline Times slowed(const std::string& arm, double factor, Times times = healthy) {
  times.at(arm) *= factor;
  return times;
}

/// Adds a process in whose every round the arms took these times.
inline void add_process(Attempt& attempt, const Times& times, double waited = 0) {
  for (std::size_t round = 0; round < least_samples; ++round) {
    for (const auto& arm : attempt.scenario.arms) {
      Sample& sample = attempt.samples.emplace_back();
      sample.name = attempt.scenario.name + ":" + arm.name;
      sample.seconds = times.at(arm.name);
      sample.process = attempt.processes.size();
      sample.round = round;
    }
  }
  attempt.processes.push_back({.end = "exit 0", .waited = waited});
}

inline Attempt attempt_at(const Declaration& scenario, const std::vector<Times>& processes,
                          const Facts& facts = machine) {
  Attempt attempt;
  attempt.date = "2027-01-15T12:00:00.000Z";
  attempt.facts = facts;
  attempt.status = Status::complete;
  attempt.scenario = scenario;
  for (const Times& times : processes) add_process(attempt, times);
  return attempt;
}

/// Each of `which` in two processes that agree, as a confirmed result has.
inline Run run_of(const Times& times, const Catalog& which = scenarios,
                  const Facts& facts = machine) {
  Run run;
  run.path = "made";
  for (const auto& scenario : which)
    run.attempts.push_back(attempt_at(scenario, {times, times}, facts));
  return run;
}

inline JudgedRun judged(const Run& run, const std::vector<ThresholdFile>& files = {},
                        const Policy& policy = {}) {
  Bounds bounds;
  for (const auto& file : files)
    bounds.files.push_back(std::make_shared<const ThresholdFile>(file));
  bounds.date = run.attempts.at(0).date;
  return judge_run(run, scenarios, std::move(bounds), policy);
}

inline ThresholdFile calibration_on(const Run& run, const std::string& date = "2027-01-01") {
  return calibrate(std::vector(usual_runs, judged(run)), {}, date);
}

/// Whether one of the texts has `part` in it.
inline bool mentions(const std::vector<std::string>& texts, const std::string& part) {
  return std::ranges::any_of(texts, [&](auto& text) { return text.find(part) != text.npos; });
}

inline ThresholdFile limit_on(const std::string& id, const Range& range) {
  ThresholdFile file;
  file.bounds.push_back({id, Limit{range}});
  return file;
}

}  // namespace umgate::made
