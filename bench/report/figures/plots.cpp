#include "report/figures/plots.hpp"

#include <algorithm>

#include "judge/history.hpp"
#include "judge/series.hpp"
#include "report/figures/panels.hpp"
#include "report/labels.hpp"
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

std::optional<Figure> history_figure(const std::vector<JudgedRun>& runs, bool simulated) {
  Panel frame;
  const auto eras = eras_of(runs);
  const auto middle = [&](std::size_t one, std::size_t other) {
    return (place_of(one, runs.size()) + place_of(other, runs.size())) / 2;
  };
  for (const Era& era : eras) {
    // There is room for 580.173, and seldom for 580.173.02.
    const std::size_t second_dot = era.driver.find('.', era.driver.find('.') + 1);
    frame.ticks.push_back({middle(era.first, era.end - 1), era.driver.substr(0, second_dot)});
    if (era.first > 0 && eras.size() <= most_dividers)
      frame.dividers.push_back(middle(era.first - 1, era.first));
  }
  Figure figure("Ratios across runs and drivers",
                counted(runs.size(), "run") + ", " + date_text(runs.front()) + " to " +
                    date_text(runs.back()),
                simulated);
  std::vector<Panel> panels;
  for (const Series& series : series_of(runs)) {
    Panel& panel = panels.emplace_back(frame);
    panel.title = title_of(series.key);
    for (std::size_t index = 0; index < runs.size(); ++index) {
      if (series.points[index] == nullptr) continue;
      panel.points.push_back(point_of(*series.points[index], place_of(index, runs.size())));
    }
    const auto newest = std::find_if(series.points.rbegin(), series.points.rend(), std::identity());
    panel.bound = (*newest)->bound;
  }
  if (panels.empty()) return std::nullopt;
  draw_panels(figure, panels);
  return figure;
}

}  // namespace umgate
