#include "report/html/fleet_grid.hpp"

#include <fmt/format.h>

#include <set>

#include "report/html/html_page.hpp"
#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string cell_html(const JudgedRatio* ratio, bool apart) {
  if (ratio == nullptr) return "<td class='unmeasured' title='not measured'>–</td>";
  return fmt::format("<td class='{}{}' title='{}'>{}{} {}</td>", class_of(ratio->verdict),
                     apart ? " apart" : "", name_of(ratio->verdict), apart ? "≠ " : "",
                     number_text(ratio->estimate.value), sign_of(ratio->verdict));
}

std::string legend_html() {
  std::vector<std::string> entries;
  for (const Verdict verdict : {Verdict::pass, Verdict::improved, Verdict::fail,
                                Verdict::inconclusive, Verdict::reported, Verdict::not_measured}) {
    entries.push_back(signed_name(verdict));
  }
  return "<p class='small'>" + join(entries, " &emsp; ") + " &emsp; ≠ differs from its peers</p>\n";
}

}  // namespace

std::string grid_html(const Report& report) {
  std::vector<std::size_t> columns;
  for (const auto& group : peer_groups(report.runs))
    columns.insert(columns.end(), group.begin(), group.end());
  std::set<std::pair<std::size_t, RatioKey>> apart;
  for (const auto& difference : report.differences) {
    for (const std::size_t machine : difference.machines) {
      for (const auto& deviation : difference.ratios) apart.emplace(machine, deviation.ratio);
    }
  }

  std::string html = "<div class='sheet'><table class='grid'><thead><tr><th>ratio</th>";
  std::string verdicts;
  std::string silent_cells;
  for (const auto& name : report.silent) {
    html += fmt::format("<th>{}<br><span class='small'>sent nothing</span></th>", xml(name));
    verdicts += "<td>" + verdict_html(Verdict::error) + "</td>";
    silent_cells += "<td class='silent'></td>";
  }
  for (const std::size_t column : columns) {
    const JudgedRun& run = report.runs[column];
    html += fmt::format("<th>{}<br><span class='small'>{}</span></th>", xml(report.labels[column]),
                        xml(stated(run.facts, fact::gpu_name)));
    verdicts += "<td>" + verdict_html(run.verdict) + "</td>";
  }
  html += "</tr></thead><tbody>\n<tr><th>verdict</th>" + verdicts + "</tr>\n";
  for (const Series& series : series_of(list_of(report.runs))) {
    html += "<tr><th class='mono'>" + xml(title_of(series.key)) + "</th>" + silent_cells;
    for (const std::size_t column : columns) {
      html += cell_html(series.points[column], apart.contains({column, series.key}));
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n" + legend_html();
}

}  // namespace umgate
