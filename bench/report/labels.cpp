#include "report/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

// Gathers the names that share a remark, in the order in which remarks first appear.
class Grouped {
 public:
  void add(const std::string& remark, const std::string& name) {
    auto found = std::ranges::find(groups_, remark, &Group::first);
    if (found == groups_.end()) found = groups_.insert(groups_.end(), {remark, {}});
    add_once(found->second, name);
  }

  [[nodiscard]] std::vector<std::string> lines(std::string_view kind) const {
    std::vector<std::string> all;
    all.reserve(groups_.size());
    for (const auto& [remark, names] : groups_) {
      all.push_back(fmt::format("{}{} [{}]", kind, remark, join(names)));
    }
    return all;
  }

 private:
  using Group = std::pair<std::string, std::vector<std::string>>;
  std::vector<Group> groups_;
};

}  // namespace

std::string machine_text(const Facts& facts) {
  std::vector<std::string> parts;
  for (const auto& [key, label] : {std::pair(fact::gpu_name, ""),
                                   {fact::driver, "driver "},
                                   {fact::toolkit, "CUDA "},
                                   {fact::host, "on "}}) {
    const std::string value = value_of(facts, key);
    if (!value.empty() && value != unknown) parts.push_back(label + value);
  }
  if (!facts.contains(fact::gpu_name)) parts.insert(parts.begin(), "No GPU named");
  return join(parts);
}

std::vector<std::pair<std::string, std::string>> attributes(const Facts& facts) {
  std::vector<std::pair<std::string, std::string>> known;
  for (const std::string key :
       {fact::managed, fact::concurrent, fact::pageable, fact::host_tables}) {
    if (facts.contains(key)) known.emplace_back(key.substr(key.find('.') + 1), facts.at(key));
  }
  return known;
}

std::string title_of(const JudgedScenario& scenario) {
  if (!scenario.sized || scenario.size == default_size) return scenario.name;
  return scenario.name + " at " + size_text(scenario.size);
}

std::string title_of(const JudgedScenario& scenario, const JudgedRatio& ratio) {
  return ratio.id + title_of(scenario).substr(scenario.name.size());
}

std::string title_of(const ComparedRatio& pair) {
  return pair.after.id + (pair.size == default_size ? "" : " at " + size_text(pair.size));
}

std::string stated(const Facts& facts, std::string_view key) {
  const std::string value = value_of(facts, key);
  return value.empty() ? unknown : value;
}

std::string date_text(const JudgedRun& run) {
  const std::string& date = run.date;
  if (date.empty()) return "undated";
  if (date.size() < 20 || date[10] != 'T' || !date.ends_with('Z')) return date;
  return date.substr(0, 10) + ' ' + date.substr(11, 8) + " UTC";
}

std::string drivers_text(const JudgedRun& run) {
  if (!run.calibrated_driver) return "";
  return fmt::format("calibrated on driver {}, now on {}", *run.calibrated_driver,
                     stated(run.facts, fact::driver));
}

std::string change_text(double before, double after) {
  const std::string text = fmt::format("{:+.1f}%", 100 * (after / before - 1));
  return text == "-0.0%" ? "+0.0%" : text;
}

std::string margin_text(const Bound& bound) {
  return fmt::format("{:.1f}%", 100 * (margin_factor(bound) - 1));
}

std::string arm_time_text(const JudgedArm& arm) {
  std::string time = time_text(arm.seconds.value);
  if (arm.bytes <= 0) return time;
  return fmt::format("{} ({} GB/s)", time, number_text(arm.bytes / arm.seconds.value / 1e9));
}

std::vector<Problem> problems(const JudgedRun& run) {
  std::vector<Problem> found;
  std::map<Verdict, Grouped, GravestFirst> stopped;
  for (const auto& scenario : run.scenarios) {
    if (needs_attention(scenario.verdict) && !scenario.reason.empty()) {
      stopped[scenario.verdict].add(scenario.reason, title_of(scenario));
    }
    for (const auto& ratio : scenario.ratios) {
      if (ratio.verdict != Verdict::improved && !needs_attention(ratio.verdict)) continue;
      found.push_back({ratio.verdict, title_of(scenario) + ": " + explain(ratio), ratio.id});
    }
  }
  for (const auto& [verdict, reasons] : stopped) {
    for (auto& line : reasons.lines("")) found.push_back({verdict, std::move(line)});
  }
  found.insert(found.end(), run.problems.begin(), run.problems.end());
  return found;
}

std::vector<Problem> problems(const Comparison& comparison) {
  std::vector<Problem> found;
  for (const auto& pair : comparison.ratios) {
    if (pair.after.verdict != Verdict::inconclusive) continue;
    found.push_back({pair.after.verdict, pair.after.id + ": " + pair.after.note});
  }
  found.insert(found.end(), comparison.problems.begin(), comparison.problems.end());
  return found;
}

std::vector<std::string> remarks(const JudgedRun& run) {
  Grouped skips;
  Grouped unmeasured;
  Grouped notes;
  for (const auto& scenario : run.scenarios) {
    const std::string title = title_of(scenario);
    if (scenario.verdict == Verdict::skipped) skips.add(scenario.reason, title);
    if (scenario.attempts > 1) {
      notes.add(fmt::format("the worst of {} attempts counts", scenario.attempts), title);
    }
    for (const auto& text : scenario.disturbances) notes.add("disturbed: " + text, title);
    for (const auto& text : scenario.notes) notes.add(text, title);
    for (const auto& ratio : scenario.ratios) {
      if (ratio.verdict == Verdict::not_measured) unmeasured.add(ratio.note, ratio.id);
      if (ratio.verdict == Verdict::pass && !ratio.note.empty()) notes.add(ratio.note, ratio.id);
    }
  }
  std::vector<std::string> lines = skips.lines("skipped: ");
  for (const auto& more : {unmeasured.lines("not measured: "), notes.lines("note: ")}) {
    lines.insert(lines.end(), more.begin(), more.end());
  }
  for (const auto& text : run.notes) lines.push_back("note: " + text);
  if (!run.coverage.wide_margins.empty()) {
    lines.push_back("note: a loss under these wide margins passes: " +
                    join(run.coverage.wide_margins));
  }
  if (!run.missing.empty()) {
    lines.push_back(fmt::format("partial run: {} did not run [{}]",
                                counted(run.missing.size(), "scenario"), join(run.missing)));
  }
  return lines;
}

std::string cause_text(const Cause& cause) {
  return fmt::format("Likely cause: {}. Shown by {}.", cause.headline, join(cause.ratios));
}

std::string tally_text(const JudgedRun& run) {
  std::map<Verdict, std::size_t, GravestFirst> ratios;
  std::map<Verdict, std::size_t, GravestFirst> scenarios;
  for (const auto& scenario : run.scenarios) {
    ++scenarios[scenario.verdict];
    for (const auto& ratio : scenario.ratios) ++ratios[ratio.verdict];
  }
  std::vector<std::string> parts;
  for (const auto& [noun, counts] : {std::pair("ratios", ratios), {"scenarios", scenarios}}) {
    std::vector<std::string> items;
    for (const auto& [verdict, count] : counts) {
      items.push_back(fmt::format("{} {}", count, name_of(verdict)));
    }
    if (!items.empty()) parts.push_back(fmt::format("{}: {}", noun, join(items)));
  }
  return parts.empty() ? "nothing ran" : join(parts, "; ");
}

}  // namespace umgate
