#include "report/html/html_printer.hpp"

#include <fmt/format.h>

#include <utility>

#include "report/figures/bars.hpp"
#include "report/figures/chain.hpp"
#include "report/figures/plots.hpp"
#include "report/history.hpp"
#include "report/html/fleet_grid.hpp"
#include "report/html/html_page.hpp"
#include "report/labels.hpp"
#include "report/sections.hpp"
#include "report/text/escape.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

void write_samples(HtmlPage& page, const JudgedRun& run) {
  bool first = true;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured()) continue;
      if (std::exchange(first, false)) page.heading("The samples behind each ratio");
      const std::string title = title_of(scenario, ratio);
      page.markup(fmt::format(
          "<details{}><summary><span class='mono'>{}</span> &ensp;<span class='small'>{}, "
          "{}</span>{}</summary>",
          needs_attention(ratio.verdict) ? " open" : "", xml(title), xml(scenario.name),
          counted(ratio.estimate.samples, "sample"), verdict_html(ratio.verdict)));
      page.figure(samples_figure(ratio, title, run.simulated), explain(ratio));
      page.markup("</details>\n");
    }
  }
}

void write_environment(HtmlPage& page, const JudgedRun& run) {
  Table table{{"fact", "value"}};
  for (const auto& file : run.threshold_files())
    table.rows.push_back({{"threshold file", file.string()}});
  for (const auto& [key, value] : run.facts) table.rows.push_back({{key, value}});
  page.heading("Environment");
  page.markup("<details><summary>Threshold files, attributes, driver, link and host</summary>");
  page.table(std::move(table));
  page.markup("</details>\n");
}

void write_run(HtmlPage& page, const JudgedRun& run) {
  if (const auto chain = chain_figure(run)) page.figure(*chain);
  page.figure(ratio_figure(run),
              "Each row has a logarithmic scale of its own. A row with no band has no bound.");
  if (const auto sweep = sweep_figure(run)) page.figure(*sweep, "Both axes are logarithmic.");
  write_remarks(page, run);
  write_samples(page, run);
  write_environment(page, run);
}

void write_change(HtmlPage& page, const Comparison& comparison) {
  page.figure(change_figure(comparison),
              "The margin is the one that a calibration on the runs before would set.");
  Table times{{"ratio", "arm", ">before", ">after", ">change"}};
  for (const auto& pair : comparison.ratios) {
    std::string title = title_of(pair);
    for (const auto side : {&JudgedRatio::numerator, &JudgedRatio::denominator}) {
      const JudgedArm& then = pair.before.*side;
      const JudgedArm& now = pair.after.*side;
      times.rows.push_back(
          {{std::exchange(title, ""), now.name, arm_time_text(then), arm_time_text(now),
            change_text(then.seconds.value, now.seconds.value)}});
    }
  }
  page.markup("<details><summary>The arms' times, before and after</summary>");
  page.table(std::move(times));
  page.markup("</details>\n");
  write_remarks(page, comparison);
}

}  // namespace

std::string report_html(const Report& report) {
  auto about = about_lines(report);
  about.insert(about.begin() + 1, tally_text(report));
  HtmlPage page(name_of(report.kind), report.verdict, about, report.simulated);
  if (report.kind == Report::Kind::fleet) write_fleet(page, report);
  write_problems(page, report);
  if (report.kind == Report::Kind::fleet) {
    page.heading("Ratios by machine");
    page.markup(grid_html(report));
    return page.text();
  }
  if (report.kind == Report::Kind::history) {
    if (const auto figure = history_figure(report.runs, report.simulated)) {
      page.figure(
          *figure,
          "The band is the newest run's bounds, and an upright line a change of driver or "
          "toolkit. Past 50 runs, a point is several: their median, range and worst verdict.");
    }
    write_history(page, report);
    if (const auto change = latest_change(report.runs)) {
      page.heading("The latest change");
      page.list(sides_of(*change));
      write_change(page, *change);
    }
    page.heading("The newest run");
  }
  write_run(page, report.runs.back());
  return page.text();
}

std::string comparison_html(const Comparison& comparison) {
  auto about = sides_of(comparison);
  about.insert(about.begin(), counted(comparison.ratios.size(), "ratio") + " compared");
  HtmlPage page("comparison", comparison.verdict, about, comparison.simulated);
  write_problems(page, comparison);
  write_change(page, comparison);
  return page.text();
}

}  // namespace umgate
