#include "report/ci/csv.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include <array>

#include "report/labels.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/text/terminal.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::array csv_columns = {"machine",
                                    "date",
                                    "gpu",
                                    "driver",
                                    "toolkit",
                                    "source",
                                    "scenario",
                                    "size",
                                    "ratio",
                                    "verdict",
                                    "note",
                                    "value",
                                    "low",
                                    "high",
                                    "fast_tenth",
                                    "min",
                                    "max",
                                    "basis",
                                    "margin",
                                    "numerator_seconds",
                                    "numerator_bytes_per_second",
                                    "denominator_seconds",
                                    "denominator_bytes_per_second",
                                    "could_miss"};

using CsvRow = std::vector<std::string>;

std::string text_cell(const std::string& text) {
  if (text.empty()) return "";
  std::string cell = inert(text);
  const std::size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && cell.find_first_of("=+-@") == first) cell.insert(0, "'");
  return '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
}

std::string number_cell(std::optional<double> number) {
  return number ? fmt::format("{:.6g}", *number) : "";
}

void add_measurement(CsvRow& row, const JudgedRatio& ratio) {
  const auto& interval = ratio.estimate.interval;
  const Range range = ratio.bound ? ratio.bound->range() : Range();
  row.insert(row.end(),
             {number_cell(ratio.estimate.value), interval ? number_cell(interval->low) : "",
              interval ? number_cell(interval->high) : "",
              ratio.fast ? number_cell(ratio.fast->ratio) : "", number_cell(range.min),
              number_cell(range.max), ratio.bound ? text_cell(basis_text(*ratio.bound)) : "",
              number_cell(ratio.margin)});
  for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
    row.push_back(number_cell(arm->seconds.value));
    row.push_back(arm->bytes > 0 ? number_cell(arm->bytes / arm->seconds.value) : "");
  }
  row.push_back(number_cell(ratio.could_miss));
}

std::string csv_line(CsvRow start, const CsvRow& rest) {
  start.insert(start.end(), rest.begin(), rest.end());
  start.resize(csv_columns.size());
  return join(start, ",") + '\n';
}

std::string run_note(const JudgedRun& run) {
  std::vector<std::string> parts = {scope_text(run)};
  for (const Problem& problem : run.problems) parts.push_back(problem.text);
  for (auto& line : terms_of(run.coverage, {true})) parts.push_back(std::move(line));
  return join(parts, "; ");
}

std::string run_rows(const JudgedRun& run, const std::string& machine) {
  const auto fact_cell = [&](const char* key) { return text_cell(value_of(run.facts, key)); };
  const auto verdict_cell = [](Verdict verdict) { return std::string(name_of(verdict)); };
  const CsvRow start = {text_cell(machine),
                        text_cell(run.date),
                        fact_cell(fact::gpu_name),
                        run.facts.contains(fact::driver) ? text_cell(driver_name(run.facts)) : "",
                        fact_cell(fact::toolkit),
                        run.simulated ? "SIMULATED" : "measured"};
  std::string text =
      csv_line(start, {"", "", "", verdict_cell(run.verdict), text_cell(run_note(run))});
  for (const auto& scenario : run.scenarios) {
    const std::string name = text_cell(scenario.name);
    const std::string size = scenario.sized ? std::to_string(scenario.size) : "";
    if (scenario.ratios.empty()) {
      text += csv_line(
          start, {name, size, "", verdict_cell(scenario.verdict), text_cell(scenario.reason)});
    }
    for (const auto& ratio : scenario.ratios) {
      CsvRow row = {name, size, text_cell(ratio.id), verdict_cell(ratio.verdict),
                    text_cell(ratio.note)};
      if (ratio.measured()) add_measurement(row, ratio);
      text += csv_line(start, row);
    }
  }
  return text;
}

}  // namespace

std::string report_csv(const Report& report, const View& /*view*/) {
  std::string text = csv_line({csv_columns.begin(), csv_columns.end()}, {});
  for (const auto& name : report.silent) {
    text += csv_line({text_cell(name), "", "", "", "", ""},
                     {"", "", "", "error", text_cell(silence_of(name).text)});
  }
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    text += run_rows(report.runs[index], machine_name_of(report, index));
  }
  return text;
}

}  // namespace umgate
