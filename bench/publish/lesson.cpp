#include "publish/lesson.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <set>

#include <umgate/error.hpp>

#include "report/labels.hpp"
#include "support/dates.hpp"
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

std::vector<GroupSource> groups_for(bool limited) {
  std::vector<GroupSource> groups = usual_groups;
  if (limited) groups.insert(groups.end(), limited_groups.begin(), limited_groups.end());
  return groups;
}

RowSource source_of(const std::string& arm) {
  for (const GroupSource& group : groups_for(true)) {
    for (const RowSource& row : group.rows) {
      if (arm == row.arm) return row;
    }
  }
  return {"", "", ""};
}

std::size_t size_to_show(const JudgedRun& run) {
  std::set<std::size_t> sizes;
  for (const JudgedScenario& scenario : run.scenarios) {
    if (!scenario.sized) continue;
    if (same_size(scenario.size, default_size)) return scenario.size;
    sizes.insert(scenario.size);
  }
  if (sizes.size() > 1) {
    throw InputError(run.path.string() +
                     ": is a sweep without the default size; publish a run of one size");
  }
  return sizes.empty() ? default_size : *sizes.begin();
}

// As in the judge, letter case and spaces at the ends of a typed name do not count.
std::optional<Estimate> typed_time(const std::string& arm, const std::vector<Import>& imported) {
  const std::string full_name = fmt::format("{}:{}", source_of(arm).scenario, arm);
  std::vector<double> samples;
  for (const Import& file : imported) {
    for (const Entry& entry : file.entries) {
      const std::string name = boost::trim_copy(entry.name);
      if (entry.error || !(boost::iequals(name, arm) || boost::iequals(name, full_name))) continue;
      samples.push_back(checked_seconds(entry, file.path));
    }
  }
  return samples.empty() ? std::nullopt : std::optional(sequential_median(samples));
}

// Numbers are recorded as printed, so that what is checked is what a reader sees.
void add_row(Lesson& lesson, const std::string& name, const std::vector<JudgedScenario>& scenarios,
             const std::vector<Import>& imported) {
  std::optional<Estimate> time;
  for (const JudgedScenario& scenario : scenarios) {
    for (const JudgedRatio& ratio : scenario.ratios) {
      if (!ratio.measured()) continue;
      if (ratio.id == name) {
        lesson.column.estimates[name] = ratio.estimate;
        lesson.column.ratios[name] = std::stod(number_text(ratio.estimate.value));
        return;
      }
      for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
        if (arm->name == name && (!time || scenario.name == source_of(name).scenario)) {
          time = arm->seconds;
        }
      }
    }
  }
  if (!time) time = typed_time(name, imported);
  if (!time) return;
  lesson.column.estimates[name] = *time;
  lesson.column.times[name] = std::stod(milliseconds_text(time->value));
}

// The host's name and the GPU's UUID are left out, since a lesson is public.
Column column_without_rows(const JudgedRun& run, std::size_t size) {
  Column column{"", value_of(run.facts, fact::gpu_name), size, run.simulated};
  for (const auto& [name, value] : attributes(run.facts)) column.attributes[name] = value;
  if (!column.attributes.empty()) column.attributes["paradigm"] = stated(run.facts, fact::paradigm);
  for (const JudgedScenario& scenario : run.scenarios) {
    if (scenario.name == correctness_row && scenario.verdict == Verdict::pass) {
      column.attributes[correctness_row] = "pass";
    }
  }
  column.about = {{"date", day_of(run.date)},
                  {"driver", driver_name(run.facts)},
                  {"toolkit", value_of(run.facts, fact::toolkit)},
                  {"kernel", value_of(run.facts, fact::kernel)},
                  {"iommu", value_of(run.facts, fact::iommu)},
                  {"link", value_of(run.facts, fact::link_best)}};
  std::erase_if(column.about,
                [](const auto& entry) { return entry.second.empty() || entry.second == unknown; });
  return column;
}

}  // namespace

std::string milliseconds_text(double seconds) {
  return seconds < 1e-4 ? number_text(seconds * 1e3) : fmt::format("{:.3f}", seconds * 1e3);
}

std::string words_of(const std::string& row) { return source_of(row).words; }

Lesson lesson_from(const JudgedRun& run, const std::vector<Import>& imported,
                   const std::vector<std::string>& more_rows, std::optional<std::size_t> size) {
  Lesson lesson{column_without_rows(run, size ? *size : size_to_show(run)), !imported.empty()};
  std::vector<JudgedScenario> scenarios = run.scenarios;
  std::erase_if(scenarios, [&](const JudgedScenario& scenario) {
    return scenario.sized && !same_size(scenario.size, lesson.column.size);
  });
  for (const std::string& name : more_rows) add_row(lesson, name, scenarios, imported);
  for (const GroupSource& group : groups_for(value_of(run.facts, fact::concurrent) == "0")) {
    for (const char* ratio : group.ratios) add_row(lesson, ratio, scenarios, imported);
    for (const RowSource& row : group.rows) {
      add_row(lesson, row.arm, scenarios, imported);
      const auto own = std::ranges::find(scenarios, row.scenario, &JudgedScenario::name);
      if (own != scenarios.end() && own->verdict == Verdict::skipped) {
        add_once(lesson.skips[own->reason], own->name);
      } else if (!lesson.column.estimates.contains(row.arm)) {
        lesson.absent.emplace_back(row.arm);
      }
    }
  }
  return lesson;
}

std::vector<LessonSection> sections_of(const Published& published) {
  if (!published.rows.empty()) return {{"Measured", published.rows}};
  std::vector<LessonSection> sections = {
      {"Attribute",
       {"managedMemory", "concurrentManagedAccess", "pageableMemoryAccess",
        "pageableMemoryAccessUsesHostPageTables", "paradigm"}}};
  LessonSection ratios{"Ratio", {}};
  for (const GroupSource& group : groups_for(true)) {
    sections.push_back({group.heading, {}});
    for (const RowSource& row : group.rows) sections.back().rows.emplace_back(row.arm);
    ratios.rows.insert(ratios.rows.end(), group.ratios.begin(), group.ratios.end());
  }
  sections.push_back(std::move(ratios));
  for (LessonSection& section : sections) {
    std::erase_if(section.rows, [&](const std::string& row) { return !has_row(published, row); });
  }
  std::erase_if(sections, [](const LessonSection& section) { return section.rows.empty(); });
  return sections;
}

bool has_row(const Published& published, const std::string& row) {
  return std::ranges::any_of(published.columns,
                             [&](const Column& column) { return !column.text_of(row).empty(); });
}

bool claims_correctness(const Published& published) {
  return published.rows.empty() && std::ranges::all_of(published.columns, [](const Column& column) {
           return column.attributes.contains(correctness_row);
         });
}

std::string machine_of(const Column& column) {
  return machine_text({{fact::gpu_name, column.gpu},
                       {fact::driver, column.text_of("driver")},
                       {fact::toolkit, column.text_of("toolkit")}});
}

}  // namespace umgate
