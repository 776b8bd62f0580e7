#include "judge/imported_arms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "judge/entry_index.hpp"
#include "support/formatting.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

// A file of hundreds of benchmarks, of which a threshold file uses two, must not fill the screen.
constexpr std::size_t most_unused_named = 8;

// A name without its letter case and its spaces. Two names of one arm have the same key.
std::string arm_key(std::string_view name) {
  std::string key;
  for (const char c : name) {
    const auto code = static_cast<unsigned char>(c);
    if (std::isspace(code) == 0) key += static_cast<char>(std::tolower(code));
  }
  return key;
}

// The arm that a key stands for. It is empty if the name has an unknown scenario.
std::string_view arm_part(const Catalog& scenarios, std::string_view key) {
  const std::size_t colon = key.find(':');
  if (colon == std::string_view::npos) return key;
  const auto named = [&](const Declaration& one) {
    return arm_key(one.name) == key.substr(0, colon);
  };
  return std::ranges::any_of(scenarios, named) ? key.substr(colon + 1) : "";
}

// An arm's name means the same in every scenario, so a typed table needs each row only once.
class ArmIndex {
 public:
  ArmIndex(const Run& run, const Catalog& scenarios) {
    for (const Import& file : run.imports) {
      for (const Entry& entry : file.entries) {
        const std::string key = arm_key(entry.name);
        by_name_[key].push_back({&entry, &file.path});
        by_arm_[std::string(arm_part(scenarios, key))].push_back({&entry, &file.path});
      }
    }
  }

  [[nodiscard]] FoundEntries find(const std::string& scenario, const std::string& arm) const {
    const auto own = by_name_.find(arm_key(scenario + ":" + arm));
    if (own != by_name_.end()) return own->second;
    const auto any = by_arm_.find(arm_key(arm));
    return any == by_arm_.end() ? FoundEntries() : any->second;
  }

  [[nodiscard]] bool mentions(const std::string& scenario) const {
    const std::string prefix = arm_key(scenario) + ":";
    const auto first = by_name_.lower_bound(prefix);
    return first != by_name_.end() && first->first.starts_with(prefix);
  }

 private:
  EntryIndex by_name_;
  EntryIndex by_arm_;
};

// The entries that went into a ratio, looked up in the same way as when it was judged.
std::set<const Entry*> used_as_arms(const ArmIndex& index,
                                    const std::vector<JudgedScenario>& judged) {
  std::set<const Entry*> used;
  for (const auto& scenario : judged) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.entries || ratio.verdict == Verdict::not_measured) continue;
      for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
        for (const auto& found : index.find(scenario.name, arm->name)) used.insert(found.entry);
      }
    }
  }
  return used;
}

std::string unused_note(const Import& file, const Entry& entry, const Catalog& scenarios) {
  const std::string place = fmt::format("{}:{}: ", file.path.string(), entry.line);
  if (names_an_arm(scenarios, entry.name))
    return place + "'" + entry.name + "' is in no ratio that has both times";
  std::vector<std::string> valid;
  for (const auto& scenario : scenarios) {
    for (const auto& arm : scenario.arms)
      valid.insert(valid.end(), {scenario.name + ":" + arm.name, arm.name});
  }
  return place + "not used: " + unknown_word("arm", entry.name, valid);
}

}  // namespace

bool names_an_arm(const Catalog& scenarios, std::string_view entry) {
  const std::string key = arm_key(entry);
  const auto arm = arm_part(scenarios, key);
  const auto named = [&](const ArmDeclaration& one) {
    return one.name.size() == arm.size() && arm_key(one.name) == arm;
  };
  return std::ranges::any_of(
      scenarios, [&](auto& scenario) { return std::ranges::any_of(scenario.arms, named); });
}

std::vector<JudgedScenario> judge_imported(const Run& run, const Catalog& scenarios,
                                           const Bounds& bounds, std::size_t size) {
  std::vector<JudgedScenario> all;
  if (run.imports.empty()) return all;
  const ArmIndex index(run, scenarios);
  for (const auto& scenario : scenarios) {
    JudgedScenario judged = begin_scenario(scenario, scenario.sized ? size : default_size);
    judged.by_choice = true;
    bool present = index.mentions(scenario.name);
    for (const auto& declared : scenario.ratios) {
      JudgedRatio ratio = begin_ratio(declared);
      const auto top = index.find(scenario.name, ratio.numerator.name);
      const auto bottom = index.find(scenario.name, ratio.denominator.name);
      std::vector<Measurement> observations;
      if (top.empty() || bottom.empty()) {
        ratio.note = "no entry for " + (top.empty() ? ratio.numerator : ratio.denominator).name;
      } else {
        present = true;
        observations = observe_entries(ratio, top, bottom);
      }
      const auto match = bounds.find(ratio.id, scenario, judged.size);
      add_ratio(judged, std::move(ratio), std::move(observations), match, bounds);
    }
    if (!present || judged.ratios.empty()) continue;
    conclude(judged);
    if (judged.verdict == Verdict::skipped) judged.verdict = Verdict::not_measured;
    all.push_back(std::move(judged));
  }
  return all;
}

std::vector<std::string> unused_entries(const Run& run, const Catalog& scenarios,
                                        const std::vector<JudgedScenario>& judged) {
  std::vector<std::string> notes;
  if (run.imports.empty()) return notes;
  const auto used = used_as_arms(ArmIndex(run, scenarios), judged);
  std::set<std::string> accounted;
  bool of_arms = false;
  for (const auto& scenario : judged) {
    of_arms |= scenario.name != custom_scenario;
    for (const auto& ratio : scenario.ratios) {
      if (ratio.entries) accounted.insert({ratio.entries->numerator, ratio.entries->denominator});
    }
  }
  std::size_t more = 0;
  for (const Import& file : run.imports) {
    for (const Entry& entry : file.entries) {
      if (entry.aggregate || used.contains(&entry) || !accounted.insert(entry.name).second)
        continue;
      if (notes.size() == most_unused_named) {
        ++more;
      } else {
        notes.push_back(of_arms ? unused_note(file, entry, scenarios)
                                : fmt::format("{}:{}: '{}' is in no ratio", file.path.string(),
                                              entry.line, entry.name));
      }
    }
  }
  if (more > 0) notes.push_back(fmt::format("{} more entries are in no ratio", more));
  return notes;
}

}  // namespace umgate
