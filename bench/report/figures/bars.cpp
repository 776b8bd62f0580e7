#include "report/figures/bars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <umgate/error.hpp>

#include "report/labels.hpp"
#include "report/scope.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr double row_height = 24;
constexpr double track_left = 300;
constexpr double track_right = 588;
constexpr double value_right = 656;
constexpr double detail_left = 670;
constexpr double verdict_left = 804;
constexpr double bound_label_room = 44;

void draw_heads(Figure& figure, const char* track, const char* value, const char* detail) {
  const double y = figure.bottom + 14;
  figure.text(figure_margin, y, "ratio", "small");
  figure.text(track_left, y, track, "small");
  figure.text(value_right, y, value, "small end");
  figure.text(detail_left, y, detail, "small");
  figure.text(verdict_left, y, "verdict", "small");
  figure.line(figure_margin, y + 8, figure_width - figure_margin, y + 8, "rule");
  figure.bottom = y + 12;
}

// Returns the height of the row's middle.
double draw_row(Figure& figure, const std::string& title, Verdict verdict) {
  const double y = figure.bottom + row_height / 2;
  figure.bottom += row_height;
  figure.label(figure_margin, y + 4, title, 38, "mono");
  figure.text(verdict_left, y + 4, signed_name(verdict),
              class_of(verdict) + (needs_attention(verdict) ? " bold" : ""));
  return y;
}

void draw_band(Figure& figure, double left, double right, double y) {
  figure.box(left, y - 8, right - left, 16, "band");
  for (const double x : {left, right}) {
    if (x > track_left && x < track_right) figure.line(x, y - 8, x, y + 8, "thin dim");
  }
}

void draw_estimate(Figure& figure, const Scale& scale, const Estimate& estimate, Verdict verdict,
                   double y) {
  if (const auto& interval = estimate.interval) {
    figure.path(fmt::format("M{0:.1f} {2:.1f}v8m0 -4H{1:.1f}m0 -4v8", scale(interval->low),
                            scale(interval->high), y - 4),
                "whisker " + class_of(verdict));
  }
  figure.mark(scale(estimate.value), y, verdict, 4);
}

void draw_ratio(Figure& figure, const JudgedRatio& ratio, double y) {
  const Estimate judged = ratio.judged();
  const Interval span = judged.span();
  // 0 stands for no limit, as a ratio is always above it.
  const double min = ratio.bound ? ratio.bound->range().min.value_or(0) : 0;
  const double max = ratio.bound ? ratio.bound->range().max.value_or(0) : 0;
  Interval shown = span;
  for (const double limit : {min, max}) {
    if (limit > 0) shown = hull(shown, {limit, limit});
  }
  const Scale scale{padded(shown, 0.25, ratio.bound ? 1.001 : 1.1), track_left, track_right};
  figure.box(track_left, y - 8, track_right - track_left, 16, "track");
  if (ratio.bound) draw_band(figure, scale(min), max > 0 ? scale(max) : track_right, y);
  for (const auto& [limit, outwards] : {std::pair(min, -1.0), {max, 1.0}}) {
    if (limit <= 0) continue;
    // A limit is written outside the band: past an interval that crosses it, or else inside the
    // band if the interval is in the way.
    const bool crossed = span.low < limit && limit < span.high;
    const double x = crossed ? scale(outwards < 0 ? span.low : span.high) : scale(limit);
    const double far = x + outwards * bound_label_room;
    const bool taken = scale(span.low) < std::max(x, far) && scale(span.high) > std::min(x, far);
    const double side = taken && !crossed ? -outwards : outwards;
    figure.text(x + 5 * side, y + 4, number_text(limit), side < 0 ? "small end" : "small");
  }
  draw_estimate(figure, scale, judged, ratio.verdict, y);
  figure.text(value_right, y + 4, number_text(judged.value), "end bold");
  const std::string why = ratio.loss ? ratio.loss->why_inside() : "";
  figure.text(detail_left, y + 4, why.empty() ? interval_text(judged) : why, "dim");
}

}  // namespace

Figure ratio_figure(const JudgedRun& run) {
  Figure figure("Ratios against their bounds", machine_text(run.facts) + ", " + date_text(run),
                run.simulated);
  draw_heads(figure, "the value that was judged; the band is what passes", "value", "99% interval");
  const auto absent = [&](const std::string& title, Verdict verdict, const std::string& why) {
    figure.label(track_left, draw_row(figure, title, verdict) + 4, why, 72, "dim");
  };
  // One row a reason, since one missing need can skip most of the suite.
  std::map<std::string, std::vector<std::string>> skipped;
  for (const auto& scenario : run.scenarios) {
    if (scenario.ratios.empty() && scenario.verdict == Verdict::skipped) {
      skipped[scenario.reason].push_back(title_of(scenario));
    } else if (scenario.ratios.empty()) {
      absent(
          title_of(scenario), scenario.verdict,
          scenario.verdict == Verdict::pass ? "a check of data, with no timing" : scenario.reason);
    }
    for (const auto& ratio : scenario.ratios) {
      if (ratio.measured()) {
        draw_ratio(figure, ratio, draw_row(figure, title_of(scenario, ratio), ratio.verdict));
      } else {
        absent(title_of(scenario, ratio), ratio.verdict, ratio.note);
      }
    }
  }
  for (const auto& [reason, titles] : skipped) {
    absent(titles.size() == 1 ? titles[0] : counted(titles.size(), "scenario"), Verdict::skipped,
           reason);
  }
  // The rows alone would hide a problem of the run as a whole, or a partial run.
  const double y = figure.bottom + 4;
  figure.line(figure_margin, y, figure_width - figure_margin, y, "rule");
  figure.label(figure_margin, y + 21,
               tally_text(run) + (run.missing.empty() ? "" : "; partial run"), 120, "dim");
  figure.text(verdict_left, y + 21, signed_name(run.verdict), "bold " + class_of(run.verdict));
  figure.bottom = y + 22;
  auto terms = terms_of(run.coverage, {});
  terms.insert(terms.begin(), scope_text(run));
  for (const auto& line : terms) {
    figure.bottom += 18;
    figure.label(figure_margin, figure.bottom, line, 135, "dim");
  }
  return figure;
}

std::string report_svg(const Report& report, const View& /*view*/) {
  if (report.kind == Report::Kind::fleet) {
    throw InputError("--format svg draws one run; name one machine's results, or use html");
  }
  return ratio_figure(report.runs.back()).standalone();
}

Figure change_figure(const Comparison& comparison) {
  Figure figure("Before against after",
                fmt::format("driver {} against {}", driver_name(comparison.before.facts),
                            driver_name(comparison.after.facts)),
                comparison.simulated);
  draw_heads(figure, "after over before; the band is the margin", "change", "before → after");
  double reach = 1;
  for (const auto& pair : comparison.ratios) {
    const Range range = pair.margin.range();
    const double was = pair.level_before().ratio;
    const Interval shown = hull(pair.after.judged().span(), {range.min.value(), range.max.value()});
    reach = std::max({reach, shown.high / was, was / shown.low});
  }
  for (const auto& pair : comparison.ratios) {
    const double was = pair.level_before().ratio;
    const Estimate now = pair.after.judged();
    const Bound& bound = pair.margin;
    const Scale scale{padded({was / reach, was * reach}, 0.05, 1.01), track_left, track_right};
    const double y = draw_row(figure, title_of(pair), pair.after.verdict);
    figure.box(track_left, y - 8, track_right - track_left, 16, "track");
    draw_band(figure, scale(bound.range().min.value()), scale(bound.range().max.value()), y);
    figure.line(scale(was), y - row_height / 2, scale(was), y + row_height / 2, "dashed dim");
    draw_estimate(figure, scale, now, pair.after.verdict, y);
    figure.text(value_right, y + 4, change_text(was, now.value), "end bold");
    figure.text(detail_left, y + 4, number_text(was) + " → " + number_text(now.value), "dim");
  }
  return figure;
}

}  // namespace umgate
