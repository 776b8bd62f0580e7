#include "report/html/html_printer.hpp"

#include <fmt/format.h>

#include <utility>

#include "report/figures/bars.hpp"
#include "report/figures/chain.hpp"
#include "report/figures/plots.hpp"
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
  page.folded_table("Threshold files, attributes, driver, link and host", table);
}

void draw_run(HtmlPage& page, const JudgedRun& run) {
  if (const auto chain = chain_figure(run)) page.figure(*chain);
  page.figure(ratio_figure(run),
              "Each row has a logarithmic scale of its own. A row with no band has no bound.");
  if (const auto sweep = sweep_figure(run)) page.figure(*sweep, "Both axes are logarithmic.");
}

void draw_change(HtmlPage& page, const Comparison& comparison) {
  if (comparison.ratios.empty()) return;
  page.figure(change_figure(comparison),
              "The margin is the one that a calibration on the runs before would set.");
}

void draw_history(HtmlPage& page, const Report& report) {
  if (const auto figure = history_figure(report)) {
    page.figure(*figure,
                "The band is the newest run's bounds, and an upright line a change of driver or "
                "toolkit. A dashed frame is a step or a drift of an arm. Past 50 runs, a point is "
                "several: their median, range and worst verdict.");
  }
  if (report.change) draw_change(page, *report.change);
}

// A page has room for everything.
View page_view(const View& view) { return {true, false, view.program}; }

}  // namespace

std::string report_html(const Report& report, const View& view) {
  const Document document = document_of(report, page_view(view));
  HtmlPage page(document);
  if (report.kind == Report::Kind::fleet) {
    page.sections(document.details);
    for (const Trend& trend : report.trends) {
      page.figure(trend_figure(report, trend),
                  "A point is the median and the range of a period's runs. A dashed frame is a "
                  "step or a drift of an arm on one machine.");
    }
    page.heading("Ratios by machine");
    page.markup(grid_html(report));
    return page.text();
  }
  const JudgedRun& newest = report.runs.back();
  if (report.kind == Report::Kind::history) {
    draw_history(page, report);
    page.sections(document.details);
    page.heading("The newest run");
    draw_run(page, newest);
  } else {
    draw_run(page, newest);
    page.sections(document.details);
  }
  write_samples(page, newest);
  write_environment(page, newest);
  return page.text();
}

std::string comparison_html(const Comparison& comparison, const View& view) {
  const Document document = document_of(comparison, page_view(view));
  HtmlPage page(document);
  draw_change(page, comparison);
  page.sections(document.details);
  return page.text();
}

}  // namespace umgate
