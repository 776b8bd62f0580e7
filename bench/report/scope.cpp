#include "report/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/grouped_lines.hpp"
#include "report/labels.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string unjudged_text(std::vector<std::string> groups) {
  if (groups.empty()) return "";
  // Managed memory is what people run umgate for, so its absence is spelled out.
  if (std::erase(groups, "managed") == 0) return "; not judged: " + join(groups);
  return "; no managed memory was judged" + (groups.empty() ? "" : ", nor " + join(groups));
}

std::string limits_text(const Coverage& coverage) {
  return (coverage.could_miss ? "; could miss " + percent_text(*coverage.could_miss) : "") +
         unjudged_text(coverage.unjudged_groups);
}

std::vector<Verdict> ratio_verdicts(const JudgedRun& run) {
  std::vector<Verdict> verdicts;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) verdicts.push_back(ratio.verdict);
  }
  return verdicts;
}

std::string consent_text(const Bound& bound) {
  const Consent& consent = *bound.consent();
  std::string text = bound.is<Waiver>() ? "accepted at any value" : "accepted";
  if (bound.excuses_absence()) text = "accepted as absent";
  if (const Baseline* baseline = bound.baseline(); baseline != nullptr && !baseline->date.empty()) {
    text += " on " + day_of(baseline->date);
  } else if (!bound.file.empty()) {
    text += " by " + bound.file.filename().string();
  }
  if (!consent.until.empty()) text += ", until " + consent.until;
  return text + ": " + (consent.reason.empty() ? "no reason was given" : consent.reason);
}

}  // namespace

std::string scope_text(const JudgedRun& run) {
  const auto verdicts = ratio_verdicts(run);
  const auto unjudged = static_cast<std::size_t>(std::ranges::count_if(verdicts, judged_nothing));
  return counted(verdicts.size() - unjudged, "ratio") + " judged" + limits_text(run.coverage);
}

std::string scope_text(const Comparison& comparison) {
  std::vector<std::string> counts;
  if (!comparison.ratios.empty() || comparison.entries.empty()) {
    counts.push_back(counted(comparison.ratios.size(), "ratio"));
  }
  if (!comparison.entries.empty())
    counts.push_back(counted(comparison.entries.size(), "benchmark"));
  return join(counts, " and ") + " compared" + limits_text(comparison.coverage);
}

std::string gaps_text(const std::vector<JudgedRun>& runs, std::size_t first) {
  std::map<std::string, std::size_t> counts;
  for (std::size_t index = first; index < runs.size(); ++index) {
    for (const auto& group : runs[index].coverage.unjudged_groups) ++counts[group];
  }
  const std::size_t all = runs.size() - first;
  std::vector<std::string> everywhere;
  std::vector<std::string> in_places;
  for (const auto& [group, count] : counts) {
    if (count == all) {
      everywhere.push_back(group);
    } else {
      in_places.push_back(fmt::format("{} in {} of {}", group, count, all));
    }
  }
  return unjudged_text(everywhere) + (in_places.empty() ? "" : "; not judged: " + join(in_places));
}

std::vector<std::string> terms_of(const Coverage& coverage, const View& view) {
  GroupedLines consents;
  for (const Bound& bound : coverage.consents) consents.add(consent_text(bound), bound.id);
  std::vector<std::string> lines = consents.lines(view);
  if (!coverage.wide_margins.empty()) {
    lines.push_back("note: a loss under these wide margins passes: " +
                    first_few(coverage.wide_margins, names_shown(view)));
  }
  return lines;
}

std::vector<std::string> notes_of(const JudgedRun& run, const View& view) {
  std::vector<std::string> lines;
  if (run.verdict_today && *run.verdict_today != run.verdict) {
    lines.push_back(
        fmt::format("note: the run got '{}' when it was made; by today's thresholds it is '{}'",
                    name_of(run.verdict), name_of(*run.verdict_today)));
  }
  if (!run.missing.empty()) {
    lines.push_back(fmt::format("partial run: {} did not run [{}]",
                                counted(run.missing.size(), "scenario"),
                                first_few(run.missing, names_shown(view))));
  }
  for (const auto& text : run.notes) lines.push_back("note: " + text);
  GroupedLines notes;
  GroupedLines gaps;
  for (const auto& scenario : run.scenarios) {
    const std::string title = title_of(scenario);
    if (scenario.verdict == Verdict::skipped) gaps.add("skipped: " + scenario.reason, title);
    if (scenario.attempts > 1) {
      notes.add(fmt::format("note: the worst of {} attempts counts", scenario.attempts), title);
    }
    for (const auto& text : scenario.disturbances) notes.add("note: disturbed: " + text, title);
    for (const auto& text : scenario.notes) notes.add("note: " + text, title);
    for (const auto& ratio : scenario.ratios) {
      if (ratio.verdict == Verdict::not_measured) gaps.add("not measured: " + ratio.note, ratio.id);
      if (ratio.verdict == Verdict::pass && !ratio.note.empty()) {
        notes.add("note: " + ratio.note, ratio.id);
      }
    }
  }
  for (const auto& more : {notes.lines(view), gaps.lines(view)}) {
    lines.insert(lines.end(), more.begin(), more.end());
  }
  return lines;
}

std::string tally_text(const std::vector<Verdict>& verdicts) {
  std::map<Verdict, std::size_t, GravestFirst> counts;
  for (const Verdict verdict : verdicts) ++counts[verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return join(parts);
}

std::string tally_text(const JudgedRun& run) {
  std::vector<Verdict> scenarios;
  std::ranges::transform(run.scenarios, std::back_inserter(scenarios), &JudgedScenario::verdict);
  if (scenarios.empty()) return "nothing ran";
  const auto ratios = ratio_verdicts(run);
  return (ratios.empty() ? "" : "ratios: " + tally_text(ratios) + "; ") +
         "scenarios: " + tally_text(scenarios);
}

bool has_wide_margin(const JudgedRatio& ratio) {
  return ratio.margin && is_wide(ratio, *ratio.margin);
}

}  // namespace umgate
