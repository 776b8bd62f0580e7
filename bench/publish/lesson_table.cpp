#include "publish/lesson_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include <umgate/error.hpp>

#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "report/text/markdown_printer.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

struct LessonRow {
  const char* arm;
  /// Several scenarios time the same arm. The row is this one's, if it ran.
  const char* scenario;
  const char* words;
};

const std::vector<LessonRow> kernel_rows = {
    {"explicit", "resident", "cudaMalloc, on the GPU"},
    {"resident", "resident", "managed, already on the GPU"},
    {"cold", "cold", "managed, on the host"},
    {"preferred-gpu", "preferred-location",
     "managed, on the host, with the GPU as preferred location"},
    {"prefetched", "cold", "managed, prefetched to the GPU"}};

const std::vector<LessonRow> transfer_rows = {
    {"prefetch-all", "prefetch-bandwidth", "prefetch of 3 buffers to the GPU"},
    {"prefetch-out", "prefetch-bandwidth", "prefetch of 1 buffer to the host"},
    {"upload", "prefetch-bandwidth", "pinned copy of 3 buffers to the GPU"},
    {"pinned-in", "link", "pinned copy of 1 buffer to the GPU"},
    {"pinned-out", "prefetch-bandwidth", "pinned copy of 1 buffer to the host"}};

// The last two tie the rest to the hardware, or every row could double and no ratio would move.
constexpr std::array lesson_ratios = {
    "resident/explicit",   "prefetched/explicit",     "cold/prefetched",    "preferred-gpu/cold",
    "prefetch-all/upload", "prefetch-out/pinned-out", "pinned-in/explicit", "explicit/dram-floor"};

constexpr std::array<std::string_view, 6> lesson_scenarios = {
    "resident", "cold", "prefetched", "preferred-location", "prefetch-bandwidth", "link"};

bool in_lesson(const JudgedScenario& scenario) {
  return std::ranges::count(lesson_scenarios, scenario.name) > 0;
}

std::size_t lesson_size(const JudgedRun& run) {
  std::set<std::size_t> sizes;
  for (const auto& scenario : run.scenarios) {
    if (!in_lesson(scenario)) continue;
    if (same_size(scenario.size, default_size)) return scenario.size;
    sizes.insert(scenario.size);
  }
  if (sizes.size() > 1) {
    throw InputError(run.path.string() +
                     ": is a sweep without the default size; publish a run of one size");
  }
  return sizes.empty() ? default_size : *sizes.begin();
}

std::optional<Estimate> time_of(const LessonRow& row, const JudgedRun& run, std::size_t size,
                                const std::vector<Import>& imported) {
  std::optional<Estimate> found;
  for (const auto& scenario : run.scenarios) {
    if (scenario.size != size || !in_lesson(scenario)) continue;
    for (const auto& ratio : scenario.ratios) {
      for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
        if (!ratio.measured() || arm->name != row.arm) continue;
        if (!found || scenario.name == row.scenario) found = arm->seconds;
      }
    }
  }
  if (found) return found;
  const std::string full_name = fmt::format("{}:{}", row.scenario, row.arm);
  std::vector<double> samples;
  for (const auto& result : imported) {
    for (const auto& sample : result.entries) {
      if (sample.error || (sample.name != row.arm && sample.name != full_name)) continue;
      samples.push_back(checked_seconds(sample, result.path));
    }
  }
  return samples.empty() ? found : sequential_median(samples);
}

std::string milliseconds_text(double seconds) {
  return seconds < 1e-4 ? number_text(seconds * 1e3) : fmt::format("{:.3f}", seconds * 1e3);
}

std::string time_table(const char* heading, const std::vector<LessonRow>& rows,
                       const JudgedRun& run, const std::vector<Import>& imported,
                       std::vector<std::string>& absent) {
  Table table{{heading, "name", ">ms", "99% interval", ">samples"}};
  for (const LessonRow& row : rows) {
    const auto time = time_of(row, run, lesson_size(run), imported);
    if (!time) {
      absent.emplace_back(row.arm);
      continue;
    }
    const Interval span = time->span();
    table.rows.push_back(
        {{row.words, row.arm, milliseconds_text(time->value),
          time->interval ? milliseconds_text(span.low) + " to " + milliseconds_text(span.high)
                         : "-",
          std::to_string(time->samples)}});
  }
  return table.rows.empty() ? "" : '\n' + table_markdown(table);
}

std::string ratios_of_lesson(const JudgedRun& run) {
  Table table{{"Ratio", ">value", "99% interval", ">samples"}};
  for (const char* id : lesson_ratios) {
    if (const JudgedRatio* ratio = measured_ratio(run, id, lesson_size(run))) {
      table.rows.push_back({{id, number_text(ratio->estimate.value), interval_text(ratio->estimate),
                             std::to_string(ratio->estimate.samples)}});
    }
  }
  return table.rows.empty() ? "" : '\n' + table_markdown(table);
}

// The host's name is nobody's business in a public lesson.
std::string lesson_heading(const JudgedRun& run) {
  Facts facts = run.facts;
  facts.erase(fact::host);
  std::string text = run.simulated ? fmt::format("**{}**\n\n", simulated_mark) : "";
  text += "GPU: " + markdown(machine_text(facts)) + '.';
  if (!run.date.empty()) text += " Measured on " + markdown(run.date.substr(0, 10)) + '.';
  Table table{{"Attribute", "value"}};
  for (const auto& [name, value] : attributes(facts)) table.rows.push_back({{name, value}});
  if (table.rows.empty()) return text + '\n';
  table.rows.push_back({{"paradigm", stated(facts, fact::paradigm)}});
  return text + "\n\n" + table_markdown(table);
}

}  // namespace

const JudgedRatio* measured_ratio(const JudgedRun& run, std::string_view id, std::size_t size) {
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.id == id && ratio.measured() && same_size(scenario.size, size)) return &ratio;
    }
  }
  return nullptr;
}

Published record_of(const JudgedRun& run, double tolerance) {
  Published published{
      tolerance, value_of(run.facts, fact::gpu_name), lesson_size(run), run.simulated, {}};
  for (const char* id : lesson_ratios) {
    // As printed, so that what is checked is what a reader sees.
    if (const JudgedRatio* ratio = measured_ratio(run, id, published.size)) {
      published.ratios[id] = std::stod(number_text(ratio->estimate.value));
    }
  }
  return published;
}

std::string lesson_text(const JudgedRun& run, const std::vector<Import>& imported) {
  std::vector<std::string> absent;
  std::string tables = time_table("Vector add: where the pages are at the launch", kernel_rows, run,
                                  imported, absent);
  tables += time_table("Moving the data alone", transfer_rows, run, imported, absent);
  tables += ratios_of_lesson(run);
  std::map<std::string, std::vector<std::string>> skips;
  bool correct = false;
  for (const auto& scenario : run.scenarios) {
    if (in_lesson(scenario) && scenario.verdict == Verdict::skipped)
      add_once(skips[scenario.reason], scenario.name);
    correct |= scenario.name == "correctness" && scenario.verdict == Verdict::pass;
  }
  if (tables.empty() && skips.empty()) {
    throw InputError(run.path.string() + ": holds none of the lesson's rows; run ctest -L quick");
  }

  std::string text = lesson_heading(run) + tables;
  if (!tables.empty()) {
    const std::size_t size = lesson_size(run);
    text += fmt::format("\nEach buffer holds {} floats ({}). Times are medians.",
                        size / sizeof(float), size_text(size));
    if (imported.empty())
      text +=
          " A ratio is the median of its own rounds, so it can differ a little from the rows' "
          "quotient.";
    text += absent.empty() ? "\n" : " Not measured: " + join(absent) + ".\n";
  }
  for (const auto& [reason, names] : skips) {
    text += fmt::format("\nTiming was skipped for {}: {}.\n", join(names), markdown(reason));
  }
  if (correct) {
    text +=
        "\nManaged and explicit results match the CPU at every element, and each other bit for "
        "bit.\n";
  }
  return text;
}

}  // namespace umgate
