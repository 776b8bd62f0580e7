#include "report/comparison_document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/listing.hpp"
#include "report/labels.hpp"
#include "report/next_steps.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// More benchmarks than this are listed only on request. Those that moved are named in any case.
constexpr std::size_t entries_listed = 25;

std::string time_interval_text(const Estimate& time) {
  if (!time.interval) return "-";
  return time_text(time.interval->low) + " to " + time_text(time.interval->high);
}

Table::Row compared_arm_row(const JudgedArm& then, const JudgedArm& now) {
  return {{"· " + now.name, arm_time_text(then), time_interval_text(then.seconds),
           arm_time_text(now), time_interval_text(now.seconds),
           change_text(then.seconds.value, now.seconds.value), "", ""}};
}

Table entry_table(std::vector<ComparedEntry> entries) {
  // A long table may be cut short, and is seldom read to its end.
  std::ranges::stable_sort(entries, GravestFirst(), &ComparedEntry::verdict);
  Table table{{"benchmark", ">before", ">after", ">change", "interval", ">could miss"}};
  for (const auto& entry : entries) {
    const auto& interval = entry.change.interval;
    table.rows.push_back(
        {{entry.name, entry.value_text(entry.before), entry.value_text(entry.after),
          entry.change.samples > 0 ? change_text(1, entry.change.value) : "-",
          interval ? change_text(1, interval->low) + " to " + change_text(1, interval->high) : "-",
          is_green(entry.verdict) ? percent_text(entry.could_miss.value()) : "-"},
         entry.verdict});
  }
  return table;
}

std::string entry_heading(const std::vector<ComparedEntry>& entries) {
  const auto other = std::ranges::find_if(entries, [](const ComparedEntry& entry) {
    return !entry.metric.empty() && entry.metric != real_time_metric;
  });
  return other == entries.end() ? "Benchmarks" : "Benchmarks, by " + other->metric;
}

std::string comparison_tally(const Comparison& comparison) {
  std::vector<Verdict> ratios;
  std::vector<Verdict> entries;
  ratios.reserve(comparison.ratios.size());
  entries.reserve(comparison.entries.size());
  for (const auto& pair : comparison.ratios) ratios.push_back(pair.after.verdict);
  for (const auto& entry : comparison.entries) entries.push_back(entry.verdict);
  std::vector<std::string> parts;
  if (!ratios.empty()) parts.push_back("ratios: " + tally_text(ratios));
  if (!entries.empty()) parts.push_back("benchmarks: " + tally_text(entries));
  return parts.empty() ? "nothing was measured on both sides" : join(parts, "; ");
}

std::string side_text(const char* name, const JudgedRun& first, std::size_t runs) {
  const bool named = first.facts.contains(fact::gpu_name);
  return fmt::format("{}: {} ({})", name, named ? machine_text(first.facts) : first.path.string(),
                     counted(runs, "run"));
}

}  // namespace

Table compared_ratio_table(const Comparison& comparison, const View& view) {
  Table table{{"ratio", ">before", ">after", ">change", ">margin", ">could miss", ">numerator",
               ">denominator"}};
  if (view.verbose) {
    table.headings = {"ratio, arm",   ">before", "99% interval", ">after",
                      "99% interval", ">change", ">margin",      ">could miss"};
  }
  for (const auto& pair : comparison.ratios) {
    const JudgedRatio& then = pair.before;
    const JudgedRatio& now = pair.after;
    const Level was = pair.level_before();
    const Level is = now.level();
    const std::string change = change_text(was.ratio, is.ratio);
    const std::string margin =
        (has_wide_margin(now) ? "wide " : "") + (now.calibrated ? margin_text(pair.margin) : "-");
    const std::string could_miss = now.could_miss ? percent_text(*now.could_miss) : "-";
    if (!view.verbose) {
      table.rows.push_back({{title_of(pair), number_text(was.ratio), number_text(is.ratio), change,
                             margin, could_miss, change_text(was.numerator, is.numerator),
                             change_text(was.denominator, is.denominator)},
                            now.verdict});
      continue;
    }
    table.rows.push_back(
        {{title_of(pair), number_text(was.ratio),
          now.by_fast_tenth() ? "-" : interval_text(then.estimate), number_text(is.ratio),
          interval_text(now.judged()), change, margin, could_miss},
         now.verdict});
    table.rows.push_back(compared_arm_row(then.numerator, now.numerator));
    table.rows.push_back(compared_arm_row(then.denominator, now.denominator));
  }
  return table;
}

Document document_with_tables(const Comparison& comparison, const View& view) {
  Document document{"comparison", comparison.verdict, comparison.simulated, scope_text(comparison),
                    comparison_tally(comparison)};
  const auto problems = plain_problems(comparison, view);
  document.answer = {problem_section(problems), cause_section(comparison.causes),
                     change_section(comparison.changes), next_steps(comparison, problems, view)};
  document.about = {side_text("before", comparison.before, comparison.runs_before),
                    side_text("after", comparison.after, comparison.runs_after)};
  std::vector<std::string> notes;
  notes.reserve(comparison.notes.size());
  for (const auto& note : comparison.notes) notes.push_back("note: " + note);
  document.details = {{"Before against after", {}, compared_ratio_table(comparison, view)},
                      {entry_heading(comparison.entries), {}, entry_table(comparison.entries)},
                      terms_section(comparison.coverage, view),
                      list_section("Notes", notes)};
  return document;
}

Document document_of(const Comparison& comparison, const View& view) {
  Document document = document_with_tables(comparison, view);
  document.one_screen = needs_attention(comparison.verdict) && !view.verbose;
  // What is only reported has no sentence of its own, so the table is all that shows it.
  const bool too_long = comparison.entries.size() > entries_listed && !view.verbose &&
                        comparison.verdict != Verdict::reported;
  if (document.one_screen || too_long) {
    for (Section& section : document.details) section.table = {};
    document.tally += "; --verbose has the table";
  }
  return document;
}

}  // namespace umgate
