#include "judge/named_ratios.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <umgate/error.hpp>

#include "judge/entry_index.hpp"
#include "support/patterns.hpp"
#include "support/sizes.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

EntryIndex entries_at(const Run& run, std::size_t size) {
  EntryIndex index;
  for (const Import& file : run.imports) {
    for (const Entry& entry : file.entries) index[entry.name].push_back({&entry, &file.path});
  }
  for (const Attempt& attempt : run.attempts) {
    if (attempt.status != Status::complete) continue;
    if (attempt.scenario.sized && !same_size(attempt.size, size)) continue;
    for (const Sample& sample : attempt.samples) {
      index[sample.name].push_back(
          {&sample, &attempt.path, &attempt.processes.at(sample.process).disturbances});
    }
  }
  return index;
}

// Whether the name is of one of umgate's own arms, whose absence a partial run or a skip explains.
bool did_not_run(const Run& run, const Catalog& scenarios, const std::string& pattern) {
  if (run.attempts.empty() && run.inspections.empty()) return false;
  return std::ranges::any_of(scenarios, [&](const Declaration& scenario) {
    return std::ranges::any_of(scenario.arms, [&](const ArmDeclaration& arm) {
      return match_pattern(pattern, scenario.name + ":" + arm.name).has_value();
    });
  });
}

// One ratio of a family, or the only one of a plain definition.
struct Member {
  std::string id;
  EntryPair entries;
};

// An entry on either side makes a member, so that it is noticed if its partner has gone. A case
// that the benchmark skips on both sides makes none.
std::vector<Member> members_of(const Bound& definition, const EntryIndex& index) {
  const auto& [top, bottom] = definition.entries.value();
  // A name such as "sort<int*>" is no pattern.
  const auto is_pattern = [&](const std::string& name) {
    return name.find('*') != std::string::npos && !index.contains(name);
  };
  std::vector<Member> members;
  std::set<std::string> texts;
  for (const auto& [name, found] : index) {
    const Entry& first = *found.front().entry;
    if (first.aggregate || first.skipped || name == top || name == bottom) continue;
    // Where both patterns match, the longer one is meant: "sort/fast/8" is no size of "sort/*".
    const bool top_first = top.size() >= bottom.size();
    for (const std::string* pattern : {top_first ? &top : &bottom, top_first ? &bottom : &top}) {
      const auto text = is_pattern(*pattern) ? match_pattern(*pattern, name) : std::nullopt;
      if (!text) continue;
      if (texts.insert(*text).second) {
        members.push_back({fmt::format("{} [{}]", definition.id, *text),
                           {is_pattern(top) ? fill_pattern(top, *text) : top,
                            is_pattern(bottom) ? fill_pattern(bottom, *text) : bottom}});
      }
      break;
    }
  }
  if (members.empty()) members.push_back({definition.id, {top, bottom}});
  // Shorter texts first, which puts sizes in their order.
  std::ranges::stable_sort(members, {}, [](const Member& member) { return member.id.size(); });
  return members;
}

[[noreturn]] void fail_missing(const Run& run, const Bound& definition, const Member& member,
                               const EntryIndex& index, const std::string& entry) {
  std::vector<std::string> names;
  for (const auto& [name, found] : index) {
    if (name == member.entries.numerator || name == member.entries.denominator) continue;
    // Google Benchmark appends "/manual_time" and the like. Such a name is the likeliest, although
    // it differs in many letters.
    if (name.starts_with(entry + "/") && !found.front().entry->aggregate) {
      names = {name};
      break;
    }
    names.push_back(name);
  }
  throw InputError(fmt::format("{}:{}: '{}' cannot be judged on the run of {}: {}",
                               definition.file.string(), definition.line, member.id,
                               run.path.string(), unknown_word("entry", entry, names)));
}

// A file that a person wrote defines a ratio. A calibration does so only where no such file does,
// since the ratio may have been redefined since it was calibrated.
std::vector<const Bound*> definitions_in(const Bounds& bounds) {
  auto all = bounds.listed();
  std::erase_if(all, [](const Bound* bound) { return !bound->entries; });
  std::ranges::stable_partition(all,
                                [](const Bound* bound) { return bound->baseline() == nullptr; });
  return all;
}

// A member answers to its family's limit, and to the calibrations and consents of its own name.
Bounds::Match match_of(const Bound& definition, const Member& member, const Bounds& bounds) {
  Declaration custom;
  custom.sized = false;
  auto family = bounds.find(definition.id, custom, definition.size, definition.entries);
  if (member.id == definition.id || family.consent) return family;
  auto match = bounds.find(member.id, custom, definition.size, member.entries);
  if (!match.consent)
    match.bounds.insert(match.bounds.end(), family.bounds.begin(), family.bounds.end());
  return match;
}

}  // namespace

std::optional<JudgedScenario> judge_named_ratios(const Run& run, const Catalog& scenarios,
                                                 const Bounds& bounds) {
  JudgedScenario judged;
  judged.name = custom_scenario;
  judged.sized = false;
  judged.by_choice = true;
  std::map<std::size_t, EntryIndex> by_size;
  std::set<std::string> defined;
  for (const Bound* definition : definitions_in(bounds)) {
    if (!by_size.contains(definition->size))
      by_size[definition->size] = entries_at(run, definition->size);
    const EntryIndex& index = by_size.at(definition->size);
    for (const Member& member : members_of(*definition, index)) {
      if (!defined.insert(member.id).second) continue;
      JudgedRatio ratio;
      ratio.id = member.id;
      ratio.entries = member.entries;
      ratio.numerator.name = member.entries.numerator;
      ratio.denominator.name = member.entries.denominator;
      for (const std::string& entry : {ratio.numerator.name, ratio.denominator.name}) {
        if (index.contains(entry)) continue;
        if (!did_not_run(run, scenarios, entry))
          fail_missing(run, *definition, member, index, entry);
        ratio.note = entry + " did not run at " + size_text(definition->size);
      }
      auto observations = ratio.note.empty()
                              ? observe_entries(ratio, index.at(ratio.numerator.name),
                                                index.at(ratio.denominator.name))
                              : std::vector<Measurement>();
      add_ratio(judged, std::move(ratio), std::move(observations),
                match_of(*definition, member, bounds), bounds);
    }
  }
  if (judged.ratios.empty()) return std::nullopt;
  conclude(judged);
  return judged;
}

}  // namespace umgate
