#include "report/figures/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/history.hpp"
#include "judge/series.hpp"
#include "report/figures/panels.hpp"
#include "report/labels.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

constexpr std::size_t most_dividers = 20;

double place_of(std::size_t index, std::size_t count) {
  return count == 1 ? 0.5 : static_cast<double>(index) / static_cast<double>(count - 1);
}

Panel::Point point_of(const JudgedRatio& ratio, double place) {
  return {place, ratio.estimate.value, ratio.estimate.span(), ratio.verdict};
}

Panel sample_panel(const std::string& title, const std::vector<double>& samples, bool seconds) {
  Panel panel{title};
  panel.seconds = seconds;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const double value = samples[index];
    panel.points.push_back({place_of(index, samples.size()), value, {value, value}});
  }
  panel.ticks = {{panel.points.front().place, "1"},
                 {panel.points.back().place, std::to_string(samples.size())}};
  return panel;
}

// The changes of a ratio's arms, placed among `dates`.
std::vector<Panel::Stretch> stretches_of(const std::vector<LevelChange>& changes,
                                         const RatioKey& key,
                                         const std::vector<std::string>& dates) {
  const auto place = [&](auto date) {
    return place_of(std::min(static_cast<std::size_t>(date - dates.begin()), dates.size() - 1),
                    dates.size());
  };
  std::vector<Panel::Stretch> stretches;
  for (const LevelChange& change : changes) {
    const bool has_arm = key.id.starts_with(change.arm + '/') || key.id.ends_with('/' + change.arm);
    if (change.size != key.size || !has_arm) continue;
    Panel::Stretch stretch{
        place(std::ranges::upper_bound(dates.begin() + 1, dates.end(), change.from) - 1),
        place(std::ranges::lower_bound(dates, change.to)),
        fmt::format("{} {:+.0f}%", change.arm, 100 * change.change)};
    // Labels in one place would be printed over each other.
    for (const Panel::Stretch& other : stretches) {
      if (std::abs(other.from + other.to - stretch.from - stretch.to) < 1) stretch.label.clear();
    }
    stretches.push_back(std::move(stretch));
  }
  return stretches;
}

}  // namespace

Figure samples_figure(const JudgedRatio& ratio, const std::string& title, bool simulated) {
  Figure figure("Samples of " + title, "", simulated);
  std::vector<Panel> panels;
  for (const JudgedArm* arm : {&ratio.numerator, &ratio.denominator}) {
    panels.push_back(
        sample_panel(arm->name + ": " + time_text(arm->seconds.value), arm->samples, true));
  }
  if (!ratio.rounds.empty()) {
    panels.push_back(sample_panel("ratio by round", ratio.rounds, false));
    panels.back().bound = ratio.bound;
  }
  draw_panels(figure, panels);
  return figure;
}

std::optional<Figure> sweep_figure(const JudgedRun& run) {
  std::vector<std::size_t> sizes;
  for (const auto& scenario : run.scenarios) {
    if (scenario.sized && !scenario.ratios.empty()) sizes.push_back(scenario.size);
  }
  if (sizes.empty()) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(sizes);
  const Scale along{{static_cast<double>(least), static_cast<double>(most)}, 0, 1};
  std::vector<Panel> panels;
  for (const auto& scenario : run.scenarios) {
    const double place = along(static_cast<double>(scenario.size));
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured() || !scenario.sized) continue;
      auto panel = std::ranges::find(panels, ratio.id, &Panel::title);
      if (panel == panels.end()) panel = panels.insert(panels.end(), Panel{ratio.id});
      panel->points.push_back(point_of(ratio, place));
      panel->ticks.push_back({place, size_text(scenario.size)});
    }
  }
  std::erase_if(panels, [](const Panel& panel) { return panel.points.size() < 2; });
  if (panels.empty()) return std::nullopt;
  Figure figure("Ratios by size", machine_text(run.facts), run.simulated);
  draw_panels(figure, panels);
  return figure;
}

std::optional<Figure> history_figure(const Report& report) {
  const auto& runs = report.runs;
  std::vector<std::string> dates;
  std::ranges::transform(runs, std::back_inserter(dates), &JudgedRun::date);
  Panel frame;
  const auto eras = eras_of(list_of(runs));
  const auto place = [&](const JudgedRun* run) {
    return place_of(static_cast<std::size_t>(run - runs.data()), runs.size());
  };
  for (const RunList& era : eras) {
    // There is room for 580.173, and seldom for 580.173.02. The last name is the library's.
    std::string driver = driver_name(era.back()->facts);
    driver.erase(0, driver.rfind(' ') + 1);
    const std::size_t second_dot = driver.find('.', driver.find('.') + 1);
    frame.ticks.push_back(
        {(place(era.front()) + place(era.back())) / 2, driver.substr(0, second_dot)});
    if (era.front() != runs.data() && eras.size() <= most_dividers)
      frame.dividers.push_back((place(era.front() - 1) + place(era.front())) / 2);
  }
  Figure figure("Ratios across runs and drivers",
                counted(runs.size(), "run") + ", " + date_text(runs.front()) + " to " +
                    date_text(runs.back()),
                report.simulated);
  std::vector<Panel> panels;
  for (const Series& series : series_of(list_of(runs))) {
    Panel& panel = panels.emplace_back(frame);
    panel.title = title_of(series.key);
    for (std::size_t index = 0; index < runs.size(); ++index) {
      if (series.points[index] == nullptr) continue;
      panel.points.push_back(point_of(*series.points[index], place_of(index, runs.size())));
    }
    panel.bound = series.last->bound;
    panel.changes = stretches_of(report.lives.front().history.changes, series.key, dates);
  }
  if (panels.empty()) return std::nullopt;
  draw_panels(figure, panels);
  return figure;
}

Figure trend_figure(const Report& report, const Trend& trend) {
  std::vector<LevelChange> changes;
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    if (!same_gpu(value_of(report.runs[index].facts, fact::gpu_name), trend.gpu)) continue;
    const auto& own = report.lives[index].history.changes;
    changes.insert(changes.end(), own.begin(), own.end());
  }
  const std::size_t periods = trend.dates.size();
  std::vector<Panel> panels;
  for (const Trend::Row& row : trend.rows) {
    Panel& panel = panels.emplace_back(Panel{title_of(row.key)});
    for (std::size_t period = 0; period < periods; ++period) {
      const Estimate& level = row.levels[period];
      panel.ticks.push_back({place_of(period, periods), day_of(trend.dates[period])});
      if (level.samples > 0)
        panel.points.push_back({place_of(period, periods), level.value, level.span()});
    }
    panel.changes = stretches_of(changes, row.key, trend.dates);
  }
  Figure figure("Ratios over time", trend.gpu, report.simulated);
  draw_panels(figure, panels);
  return figure;
}

}  // namespace umgate
