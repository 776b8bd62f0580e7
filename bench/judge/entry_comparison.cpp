#include "judge/entry_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "judge/entry_changes.hpp"
#include "judge/imported_arms.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::size_t most_entries_named = 50;

// The imported files of one side, with the newest last.
using Files = std::vector<const Import*>;

Files files_of(const std::vector<Run>& runs) {
  Files files;
  for (const Run& run : runs) {
    for (const Import& file : run.imports) files.push_back(&file);
  }
  std::ranges::stable_sort(files, {}, &Import::date);
  return files;
}

std::vector<std::string> distinct_facts(const Files& files, const char* key) {
  std::vector<std::string> values;
  for (const Import* file : files) add_once(values, value_of(file->facts, key));
  std::ranges::sort(values);
  return values;
}

// The facts that become part of each entry's name, because files that differ in them are not runs
// of the same thing. Programs often share names of benchmarks, and one slow host must not be
// outvoted by others. A program that was renamed between the sides is no such case, and neither is
// a pool that hands out another host each time.
std::vector<const char*> naming_facts(const Files& before, const Files& after) {
  std::vector<const char*> keys;
  auto fewer_hosts = distinct_facts(before, fact::host);
  auto more_hosts = distinct_facts(after, fact::host);
  if (fewer_hosts.size() > more_hosts.size()) fewer_hosts.swap(more_hosts);
  if (fewer_hosts.size() > 1 && std::ranges::includes(more_hosts, fewer_hosts))
    keys.push_back(fact::host);
  const auto earlier = distinct_facts(before, fact::program);
  const auto later = distinct_facts(after, fact::program);
  if (earlier.size() + later.size() > 2 &&
      std::ranges::find_first_of(earlier, later) != earlier.end()) {
    keys.push_back(fact::program);
  }
  return keys;
}

// What one side has under one name.
struct Record {
  RunTimes times;
  const Import* last_file = nullptr;
  std::string error;
  std::string skip_reason;

  void add(const Entry& entry, const Import& file) {
    if (entry.skipped) {
      skip_reason = entry.error.value_or("");
    } else if (entry.error) {
      error = fmt::format("failed at {}:{}: {}", file.path.string(), entry.line, *entry.error);
    } else {
      if (std::exchange(last_file, &file) != &file) times.emplace_back();
      times.back().push_back(checked_seconds(entry, file.path));
    }
  }
};

struct Pairing {
  std::string name;
  Record before = {};
  Record after = {};
};

// In the order of the files after, and then of those before.
std::vector<Pairing> pair_by_name(const Files& before, const Files& after,
                                  const std::function<bool(const std::string&)>& selects,
                                  const std::set<std::string>& judged_arms) {
  const auto keys = naming_facts(before, after);
  std::vector<Pairing> pairings;
  std::map<std::string, std::size_t> places;
  for (const auto& [files, side] :
       {std::pair(&after, &Pairing::after), {&before, &Pairing::before}}) {
    for (const Import* file : *files) {
      std::string prefix;
      for (const char* key : keys) prefix += value_of(file->facts, key) + ": ";
      for (const Entry& entry : file->entries) {
        if (entry.aggregate || !selects(entry.name) || judged_arms.contains(arm_key(entry.name)))
          continue;
        const auto [place, added] = places.try_emplace(prefix + entry.name, pairings.size());
        if (added) pairings.push_back({place->first});
        (pairings[place->second].*side).add(entry, *file);
      }
    }
  }
  return pairings;
}

// A ratio of umgate's own knows how steady each arm is, and judges both. One that a threshold file
// defines would let its two entries double together, so those are compared by name as well.
std::set<std::string> judged_arms_in(const Comparison& comparison) {
  std::set<std::string> keys;
  for (const ComparedRatio& pair : comparison.ratios) {
    if (pair.after.entries) continue;
    for (const JudgedArm* arm : {&pair.after.numerator, &pair.after.denominator}) {
      keys.insert({arm_key(arm->name), arm_key(pair.scenario + ":" + arm->name)});
    }
  }
  return keys;
}

std::string name_list(std::vector<std::string> names) {
  const std::size_t count = names.size();
  if (count <= most_entries_named) return join(names);
  names.resize(most_entries_named);
  return fmt::format("{} and {} more", join(names), count - most_entries_named);
}

void note_other_machines(const Files& before, const Files& after, Comparison& comparison) {
  for (const char* key : {fact::host, fact::gpu_name}) {
    const auto earlier = distinct_facts(before, key);
    const auto later = distinct_facts(after, key);
    if (earlier.empty() || later.empty() || earlier == later) continue;
    comparison.notes.push_back(fmt::format("{} was {} and is {}, and times depend on the machine",
                                           key, name_list(earlier), name_list(later)));
  }
}

}  // namespace

void compare_entries(const std::vector<Run>& before, const std::vector<Run>& after,
                     const EntryPolicy& policy, Comparison& comparison) {
  const Files earlier = files_of(before);
  const Files later = files_of(after);
  std::vector<EntryTimes> shared;
  std::vector<std::string> added;
  std::vector<std::string> vanished;
  for (auto& [name, then, now] :
       pair_by_name(earlier, later, policy.selects, judged_arms_in(comparison))) {
    if (!now.error.empty()) {
      comparison.entries.push_back({name, {}, {}, {}, Verdict::error, now.error});
    } else if (!then.times.empty() && !now.times.empty()) {
      // A folder of files counts as one run until it is known how many of them repeat each other.
      comparison.runs_before = std::max(comparison.runs_before, then.times.size());
      comparison.runs_after = std::max(comparison.runs_after, now.times.size());
      shared.push_back({name, std::move(then.times), std::move(now.times)});
    } else if (!now.times.empty()) {
      added.push_back(then.error.empty() ? name : name + " (it failed before)");
    } else if (!then.times.empty()) {
      vanished.push_back(now.skip_reason.empty() ? name
                                                 : name + " (skipped: " + now.skip_reason + ")");
    }
  }
  if (!vanished.empty()) {
    add_shortfall(comparison, "entries measured before and not after: " + name_list(vanished),
                  policy.strict);
  }
  if (!added.empty())
    comparison.notes.push_back("new entries, so not compared: " + name_list(added));
  if (!shared.empty()) note_other_machines(earlier, later, comparison);
  judge_changes(shared, policy.tolerance, comparison);
  for (const ComparedEntry& entry : comparison.entries) {
    comparison.verdict = combined(comparison.verdict, entry.verdict);
  }
}

}  // namespace umgate
