#include "results/entry_figures.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <regex>

#include "support/name_filter.hpp"

namespace umgate {
namespace {

// A counter may be 0, which has no logarithm.
constexpr double least_count = 1e-30;

// The first figure of the metric whose statistic ends so: "mean" also finds "cold mean".
const BenchmarkFigure* figure_of(const Benchmark& benchmark, const std::string& metric,
                                 const std::string& statistic = "") {
  const auto found = std::ranges::find_if(benchmark.figures, [&](const BenchmarkFigure& figure) {
    return figure.metric == metric && figure.statistic.ends_with(statistic);
  });
  return found == benchmark.figures.end() ? nullptr : &*found;
}

bool can_be_judged(const BenchmarkFigure& figure) {
  return std::ranges::all_of(figure.values, [&](double value) {
    return std::isfinite(value) && (is_time(figure.metric) ? value > 0 : value >= 0);
  });
}

// Over all runs that have both, the greatest product of the two metrics over the least.
double spread_of_product(const EntrySeries& series, const std::string& one, const char* other) {
  std::vector<double> products;
  for (const BenchmarkRuns* runs : {&series.before, &series.after}) {
    for (const BenchmarkRun& run : *runs) {
      const BenchmarkFigure* first = figure_of(*run.benchmark, one);
      if (first == nullptr) continue;
      const BenchmarkFigure* second =
          other == nullptr ? first : figure_of(*run.benchmark, other, first->statistic);
      if (second != nullptr && first->values.front() > 0)
        products.push_back(first->values.front() * second->values.front());
    }
  }
  return products.empty() ? HUGE_VAL : std::ranges::max(products) / std::ranges::min(products);
}

// A rate times its clock is the work of one iteration, and a file does not say which clock that is.
bool has_steady_work(const EntrySeries& series, const std::string& rate, double tolerance) {
  return spread_of_product(series, rate, real_time_metric) <= 1 + tolerance ||
         spread_of_product(series, rate, cpu_time_metric) <= 1 + tolerance;
}

std::optional<SharedFigure> shared_figure(const EntrySeries& series, const BenchmarkFigure& wanted,
                                          bool higher_is_better, double tolerance) {
  SharedFigure shared{wanted.metric, wanted.statistic, higher_is_better, tolerance, series.paired};
  for (const auto& [runs, costs] :
       {std::pair(&series.before, &shared.before), {&series.after, &shared.after}}) {
    for (const BenchmarkRun& run : *runs) {
      const BenchmarkFigure* figure = figure_of(*run.benchmark, wanted.metric, wanted.statistic);
      if (figure == nullptr || !can_be_judged(*figure)) return std::nullopt;
      for (double& value : costs->emplace_back(figure->values))
        value = (higher_is_better ? -1 : 1) * std::log(std::max(value, least_count));
      if (figure->error > shared.recorded.deviation && figure->samples > 1)
        shared.recorded = {figure->error, figure->samples - 1};
    }
  }
  return shared;
}

}  // namespace

Metric metric_named(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (!text.ends_with(":higher") && !text.ends_with(":lower")) return {text};
  return {text.substr(0, colon), text.ends_with(":higher")};
}

bool is_time(const std::string& metric) {
  return metric == real_time_metric || metric == cpu_time_metric;
}

std::string why_unusable(const Benchmark& benchmark, const std::string& metric) {
  if (benchmark.skipped) return "skipped: " + benchmark.error.value();
  if (benchmark.error) return benchmark.error->empty() ? "no message" : *benchmark.error;
  const BenchmarkFigure* figure = figure_of(benchmark, metric);
  if (figure == nullptr) return "it has no " + metric;
  return can_be_judged(*figure) ? "" : "its " + metric + " is not a positive number";
}

bool is_rate(const std::vector<EntrySeries>& all, const std::string& metric) {
  if (is_time(metric)) return false;
  // "CacheMissRate" becomes "cache_miss_rate". "default" is no fault, and "lossless" no loss.
  std::string name = std::regex_replace(metric, std::regex("([a-z])([A-Z])"), "$1_$2");
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name_filter(
          "(miss|error|fail|failure|(^|[^e]|[^d]e)fault|drop|loss)(e?s|p?ed|rate)?([^a-z]|$)")(
          name))
    return false;
  if (name_filter("per_?sec|/s$|/sec|rate$|bandwidth|throughput|flops|bps$|utilization")(name))
    return true;
  constexpr double rounding = 1e-4;
  return std::ranges::any_of(all, [&](const EntrySeries& series) {
    return has_steady_work(series, metric, rounding) &&
           spread_of_product(series, metric, nullptr) > 1 + 100 * rounding;
  });
}

double SharedFigure::value_at(double cost) const {
  const double value = std::exp(higher_is_better ? -cost : cost);
  return value < 2 * least_count ? 0 : value;
}

std::vector<SharedFigure> shared_figures(const EntrySeries& series, const std::string& metric,
                                         bool higher_is_better, double tolerance) {
  std::vector<SharedFigure> found;
  std::string mean_beside;
  for (const BenchmarkFigure& figure : series.newest().figures) {
    if (figure.metric != metric || (!found.empty() && figure.statistic != mean_beside)) continue;
    auto shared = shared_figure(series, figure, higher_is_better, tolerance);
    if (!shared) continue;
    found.push_back(std::move(*shared));
    // One stray repetition moves the mean of a single run, so there the stalls are counted instead.
    if ((!figure.whole || series.after.size() > 1) && figure.statistic.ends_with("median"))
      mean_beside = figure.statistic.substr(0, figure.statistic.rfind("median")) + "mean";
  }
  if (found.empty() || !is_time(metric)) return found;
  for (const char* rate : {"bytes_per_second", "items_per_second"}) {
    const BenchmarkFigure* figure = figure_of(series.newest(), rate);
    if (figure == nullptr || has_steady_work(series, rate, tolerance)) continue;
    if (auto shared = shared_figure(series, *figure, true, tolerance))
      found.push_back(std::move(*shared));
  }
  return found;
}

bool waits_for_cpu(const EntrySeries& series) {
  constexpr double far_above = 1.5;
  const auto waits = [](const BenchmarkRun& run) {
    const BenchmarkFigure* real = figure_of(*run.benchmark, real_time_metric);
    const BenchmarkFigure* cpu = figure_of(*run.benchmark, cpu_time_metric);
    return real != nullptr && cpu != nullptr &&
           median(real->values) > far_above * median(cpu->values);
  };
  const auto often = [&](const BenchmarkRuns& runs) {
    return 3 * std::ranges::count_if(runs, waits) > std::ssize(runs);
  };
  return series.newest().name.find("/manual_time") == std::string::npos &&
         (often(series.before) || often(series.after));
}

}  // namespace umgate
