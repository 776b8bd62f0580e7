#include "publish/lesson.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <set>

#include <umgate/error.hpp>

#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

struct RowSource {
  const char* arm;
  /// Several scenarios time the same arm. The row is this one's, if it ran.
  const char* scenario;
  const char* words;
};

struct GroupSource {
  const char* heading;
  std::vector<RowSource> rows;
  std::vector<const char*> ratios;
};

// The link's two ratios tie the rest to the hardware. Without them every row could double and no
// ratio would move.
const std::vector<GroupSource> usual_groups = {
    {"Vector add: where the pages are at the launch",
     {{"explicit", "resident", "cudaMalloc, on the GPU"},
      {"resident", "resident", "managed, already on the GPU"},
      {"cold", "cold", "managed, on the host"},
      {"preferred-gpu", "preferred-location",
       "managed, on the host, with the GPU as preferred location"},
      {"prefetched", "cold", "managed, prefetched to the GPU"}},
     {"resident/explicit", "prefetched/explicit", "cold/prefetched", "preferred-gpu/cold"}},
    {"Moving the data alone",
     {{"prefetch-all", "prefetch-bandwidth", "prefetch of 3 buffers to the GPU"},
      {"prefetch-out", "prefetch-bandwidth", "prefetch of 1 buffer to the host"},
      {"upload", "prefetch-bandwidth", "pinned copy of 3 buffers to the GPU"},
      {"pinned-in", "link", "pinned copy of 1 buffer to the GPU"},
      {"pinned-out", "prefetch-bandwidth", "pinned copy of 1 buffer to the host"}},
     {"prefetch-all/upload", "prefetch-out/pinned-out", "pinned-in/explicit",
      "explicit/dram-floor"}}};

// What --time-limited can time of managed memory where there is no demand paging, as under WSL.
// Elsewhere they are left out, so that the quick scenarios are enough to check a table.
const std::vector<GroupSource> limited_groups = {
    {"End to end: fill, add and read back",
     {{"trip-explicit", "round-trip", "cudaMalloc, with pinned copies"},
      {"trip-managed", "round-trip", "managed"},
      {"trip-hinted", "round-trip", "managed, attached to the side that needs it"}},
     {"trip-managed/trip-explicit", "trip-hinted/trip-explicit"}},
    {"Launching a kernel that does nothing",
     {{"launch", "launch-overhead", "with no managed memory"},
      {"launch-4096-idle", "launch-overhead", "with 4,096 managed pages, none touched"},
      {"launch-64-touched", "launch-overhead", "after the host touched 64 managed pages"},
      {"launch-4096-touched", "launch-overhead", "after the host touched 4,096 managed pages"}},
     {"launch-4096-idle/launch", "launch-64-touched/launch", "launch-4096-touched/launch"}}};

using Scenarios = std::vector<const JudgedScenario*>;

Scenarios scenarios_shown(const JudgedRun& run, const std::vector<GroupSource>& groups) {
  // No row comes from this one by preference, but one of the ratios does.
  std::set<std::string> names = {"prefetched"};
  for (const GroupSource& group : groups) {
    for (const RowSource& row : group.rows) names.insert(row.scenario);
  }
  Scenarios shown;
  for (const auto& scenario : run.scenarios) {
    if (names.contains(scenario.name)) shown.push_back(&scenario);
  }
  return shown;
}

std::size_t size_to_show(const JudgedRun& run, const Scenarios& scenarios) {
  std::set<std::size_t> sizes;
  for (const JudgedScenario* scenario : scenarios) {
    if (!scenario->sized) continue;
    if (same_size(scenario->size, default_size)) return scenario->size;
    sizes.insert(scenario->size);
  }
  if (sizes.size() > 1) {
    throw InputError(run.path.string() +
                     ": is a sweep without the default size; publish a run of one size");
  }
  return sizes.empty() ? default_size : *sizes.begin();
}

std::optional<Estimate> measured_time(const RowSource& row, const Scenarios& scenarios) {
  std::optional<Estimate> found;
  for (const JudgedScenario* scenario : scenarios) {
    for (const auto& ratio : scenario->ratios) {
      for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
        if (!ratio.measured() || arm->name != row.arm) continue;
        if (!found || scenario->name == row.scenario) found = arm->seconds;
      }
    }
  }
  return found;
}

// As in the judge, letter case and spaces at the ends of a typed name do not count.
std::optional<Estimate> typed_time(const RowSource& row, const std::vector<Import>& imported) {
  const std::string full_name = fmt::format("{}:{}", row.scenario, row.arm);
  std::vector<double> samples;
  for (const Import& file : imported) {
    for (const Entry& entry : file.entries) {
      const std::string name = boost::trim_copy(entry.name);
      if (entry.error || !(boost::iequals(name, row.arm) || boost::iequals(name, full_name)))
        continue;
      samples.push_back(checked_seconds(entry, file.path));
    }
  }
  return samples.empty() ? std::nullopt : std::optional(sequential_median(samples));
}

void add_group(Lesson& lesson, const GroupSource& source, const JudgedRun& run,
               const Scenarios& scenarios, const std::vector<Import>& imported) {
  LessonGroup group{source.heading, {}};
  for (const RowSource& row : source.rows) {
    auto time = measured_time(row, scenarios);
    if (!time) time = typed_time(row, imported);
    const bool skipped = std::ranges::any_of(scenarios, [&](const JudgedScenario* scenario) {
      return scenario->name == row.scenario && scenario->verdict == Verdict::skipped;
    });
    if (time) {
      group.times.push_back({row.arm, row.words, *time});
    } else if (!skipped) {
      lesson.absent.emplace_back(row.arm);
    }
  }
  if (!group.times.empty()) lesson.groups.push_back(std::move(group));
  for (const char* id : source.ratios) {
    if (const JudgedRatio* ratio = measured_ratio(run, id, lesson.size)) {
      lesson.ratios.emplace_back(id, ratio->estimate);
    }
  }
}

}  // namespace

Lesson lesson_from(const JudgedRun& run, const std::vector<Import>& imported) {
  std::vector<GroupSource> groups = usual_groups;
  if (value_of(run.facts, fact::concurrent) == "0") {
    groups.insert(groups.end(), limited_groups.begin(), limited_groups.end());
  }
  Scenarios scenarios = scenarios_shown(run, groups);
  Lesson lesson;
  lesson.facts = run.facts;
  lesson.facts.erase(fact::host);
  lesson.day = run.date.substr(0, 10);
  lesson.simulated = run.simulated;
  lesson.size = size_to_show(run, scenarios);
  lesson.typed = !imported.empty();
  std::erase_if(scenarios, [&](const JudgedScenario* scenario) {
    return scenario->sized && scenario->size != lesson.size;
  });
  for (const GroupSource& group : groups) add_group(lesson, group, run, scenarios, imported);
  for (const JudgedScenario* scenario : scenarios) {
    if (scenario->verdict == Verdict::skipped)
      add_once(lesson.skips[scenario->reason], scenario->name);
  }
  lesson.data_checked = std::ranges::any_of(run.scenarios, [](const JudgedScenario& scenario) {
    return scenario.name == "correctness" && scenario.verdict == Verdict::pass;
  });
  if (lesson.groups.empty() && lesson.skips.empty()) {
    throw InputError(run.path.string() + ": holds none of the lesson's rows; run ctest -L quick");
  }
  return lesson;
}

Published record_of(const Lesson& lesson, double tolerance) {
  Published published{
      tolerance, value_of(lesson.facts, fact::gpu_name), lesson.size, lesson.simulated, {}};
  // As printed, so that what is checked is what a reader sees.
  for (const auto& [id, estimate] : lesson.ratios) {
    published.ratios[id] = std::stod(number_text(estimate.value));
  }
  return published;
}

}  // namespace umgate
