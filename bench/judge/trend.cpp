#include "judge/trend.hpp"

#include <algorithm>

namespace umgate {

Trend trend_of(const RunList& runs, std::size_t most_periods) {
  const std::size_t periods = std::min(runs.size(), most_periods);
  const auto start = [&](std::size_t period) { return period * runs.size() / periods; };
  Trend trend{value_of(runs.back()->facts, fact::gpu_name)};
  for (std::size_t period = 0; period < periods; ++period) {
    trend.dates.push_back(runs[start(period)]->date);
  }
  for (const Series& series : series_of(runs)) {
    Trend::Row row{series.key, std::vector<Estimate>(periods)};
    std::vector<double> medians;
    for (std::size_t period = 0; period < periods; ++period) {
      const auto values = series.levels(Term::ratio, start(period), start(period + 1));
      if (values.empty()) continue;
      const auto [low, high] = std::ranges::minmax(values);
      row.levels[period] = {medians.emplace_back(median(values)), {{low, high}}, values.size()};
    }
    row.swing = std::ranges::max(medians) / std::ranges::min(medians);
    trend.rows.push_back(std::move(row));
  }
  return trend;
}

}  // namespace umgate
