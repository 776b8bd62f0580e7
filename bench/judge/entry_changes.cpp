// Everything here works on the logarithms of times, so that a difference stands for a factor.

#include "judge/entry_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>

#include "support/variances.hpp"

namespace umgate {
namespace {

// The chance that noise fails any entry at all. It is divided among the entries.
constexpr double false_alarm_rate = 0.01;

// The largest factor that noise excuses in an entry that was measured once, since its noise is only
// guessed from the other entries.
constexpr double largest_excused_by_others = 1.25;

// A margin beyond this factor is pointed out.
constexpr double wide_entry_margin = 1.10;

// One entry's independent values on each side.
struct Values {
  // Whether each stands for a whole run. Otherwise they are the repetitions of one run.
  bool of_runs;
  std::vector<double> before;
  std::vector<double> after;
  // The newest run after, and the faster of the newest two. No stall is dropped from these.
  double newest;
  double newest_two;

  [[nodiscard]] double change() const { return mean(after) - mean(before); }
};

// Repetitions share their process and its moment, so several runs count as one value each.
Values values_in(const EntryTimes& entry) {
  const bool of_runs = entry.before.size() > 1 || entry.after.size() > 1;
  const auto logarithms = [&](const RunTimes& runs) {
    std::vector<double> values = of_runs ? std::vector<double>() : runs.front();
    if (of_runs) std::ranges::transform(runs, std::back_inserter(values), median);
    for (double& value : values) value = std::log(value);
    return values;
  };
  const double newest = median(entry.after.back());
  const double previous = entry.after.size() > 1 ? median(entry.after.rbegin()[1]) : newest;
  return {of_runs, logarithms(entry.before), logarithms(entry.after), std::log(newest),
          std::log(std::min(newest, previous))};
}

std::vector<Variance> variances_of(const std::vector<Values>& all) {
  std::vector<Variance> variances;
  variances.reserve(all.size());
  for (const Values& values : all)
    variances.push_back(pooled_variance(values.before, values.after));
  return variances;
}

// Something else on the machine now and then holds up one value. Such a stall would widen the
// entry's interval until it hid a real change, so values far above their side's median are dropped.
void drop_stalls(std::vector<Values>& all) {
  std::vector<double> deviations;
  for (const auto& [value, freedom] : variances_of(all)) {
    if (freedom > 0) deviations.push_back(std::sqrt(value));
  }
  if (deviations.empty()) return;
  const double far = std::max(std::log(1.1), 5 * median(deviations));
  for (Values& values : all) {
    for (auto* side : {&values.before, &values.after}) {
      if (side->size() < 3) continue;
      std::erase_if(*side, [limit = median(*side) + far](double value) { return value > limit; });
    }
  }
}

// With one run a side, only the entries as a whole show how far one run differs from the next.
// Noise moves entries both ways, so this is the scatter of their changes on its narrower side, and
// never more than the entries that got faster bear out. Its few degrees of freedom give it long
// tails, since some entries are much noisier than most.
Variance drift_between_runs(const std::vector<Values>& all) {
  constexpr std::size_t fewest_entries = 20;
  constexpr double freedom = 8;
  std::vector<double> changes;
  for (const Values& values : all) {
    if (!values.of_runs) changes.push_back(values.change());
  }
  if (changes.size() < fewest_entries) return {0, freedom};
  const double centre = median(changes);
  const double deviation =
      std::min({centre - quantile_of(changes, 0.16), quantile_of(changes, 0.84) - centre,
                std::max(0.0, -quantile_of(changes, 0.02))});
  return {deviation * deviation, freedom};
}

// How far noise may have moved one entry's change.
struct Noise {
  // Holds for all entries at once. A change within it is not told from none.
  double of_all = 0;
  // Holds for this entry alone. It is 0 where the entry was measured only once.
  double of_one = 0;
  // What the other entries suggest, where there is one run a side.
  double drift = 0;
};

Noise noise_of(const Values& values, Variance variance, double drift, std::size_t entries) {
  if (variance.freedom == 0)
    return {std::min(drift, std::log(largest_excused_by_others)), 0, drift};
  // More repetitions do not average out the difference between two processes, which is taken to be
  // as large as that between two repetitions.
  variance.value *= values.of_runs ? 1 / static_cast<double>(values.before.size()) +
                                         1 / static_cast<double>(values.after.size())
                                   : 2;
  return {half_width(variance, false_alarm_rate / static_cast<double>(entries)),
          half_width(variance, false_alarm_rate), values.of_runs ? 0 : drift};
}

std::string percent_of(double change) { return fmt::format("{:.0f}%", 100 * std::expm1(change)); }

std::pair<Verdict, std::string> verdict_on(const Values& values, const Noise& noise,
                                           double allowed) {
  const double change = values.change();
  const std::string slower = percent_of(change) + " slower";
  if (change > std::max(allowed, noise.of_all)) {
    if (change > noise.drift) {
      return {Verdict::fail, noise.of_one > 0 ? slower : slower + ", in one measurement a side"};
    }
    return {Verdict::inconclusive, slower + ", but other entries moved nearly as far, both ways"};
  }
  const double excused = std::max(allowed, std::log1p(largest_excused_loss));
  if (change > excused) return {Verdict::inconclusive, slower + ", but too noisy to be sure"};
  if (change + noise.of_one >= std::numbers::ln2) {
    return {Verdict::inconclusive, "so noisy that it may have doubled"};
  }
  const double newest = values.newest - mean(values.before);
  const bool lasted = values.newest_two - mean(values.before) > std::max(allowed, noise.of_all);
  if (values.of_runs && (newest > excused || lasted)) {
    return {Verdict::inconclusive,
            percent_of(newest) + " slower in the newest run, after better ones"};
  }
  if (-change > std::max({allowed, noise.of_all, noise.drift})) return {Verdict::improved, ""};
  return {Verdict::pass, change > allowed ? slower + ", which is within its noise" : ""};
}

ComparedEntry compared_entry(const std::string& name, const Values& values, const Noise& noise,
                             double allowed) {
  const double change = values.change();
  ComparedEntry entry{
      name,
      {std::exp(mean(values.before)), std::nullopt, values.before.size()},
      {std::exp(mean(values.after)), std::nullopt, values.after.size()},
      {std::exp(change), std::nullopt, std::min(values.before.size(), values.after.size())}};
  if (noise.of_one > 0) {
    // With a single degree of freedom, the ends could lie beyond what a double holds.
    const double reach = std::min(noise.of_all, std::log(1e6));
    entry.change.interval = Interval{std::exp(change - reach), std::exp(change + reach)};
  }
  std::tie(entry.verdict, entry.note) = verdict_on(values, noise, allowed);
  return entry;
}

}  // namespace

void judge_changes(const std::vector<EntryTimes>& all, double tolerance, Comparison& comparison) {
  if (all.empty()) return;
  std::vector<Values> values;
  std::ranges::transform(all, std::back_inserter(values), values_in);
  drop_stalls(values);
  const auto variances = moderated(variances_of(values));
  const double drift =
      half_width(drift_between_runs(values), false_alarm_rate / static_cast<double>(all.size()));
  const double allowed = std::log1p(tolerance);
  std::vector<double> wide_margins;
  bool in_doubt = false;
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Noise noise = noise_of(values[index], variances[index], drift, all.size());
    const ComparedEntry& entry = comparison.entries.emplace_back(
        compared_entry(all[index].name, values[index], noise, allowed));
    in_doubt |= entry.verdict == Verdict::inconclusive ||
                (entry.verdict == Verdict::fail && !values[index].of_runs);
    if (entry.verdict == Verdict::pass &&
        noise.of_all > std::max(allowed, std::log(wide_entry_margin))) {
      wide_margins.push_back(
          std::min(noise.of_all, std::max(allowed, std::log1p(largest_excused_loss))));
    }
  }
  if (!wide_margins.empty()) {
    comparison.notes.push_back(fmt::format(
        "a wide margin: {} of {} entries are so noisy that they would pass a slowdown of up to {}",
        wide_margins.size(), all.size(), percent_of(std::ranges::max(wide_margins))));
  }
  if (in_doubt || !wide_margins.empty()) {
    constexpr std::size_t advised_runs = 5;
    comparison.notes.emplace_back(
        std::min(comparison.runs_before, comparison.runs_after) >= advised_runs
            ? "a quieter machine, longer benchmarks or still more runs would tell noise from a "
              "change"
            : "more runs tell noise from a change: run the old and the new program in turn, five "
              "times or more, and compare the two folders");
  }
}

}  // namespace umgate
