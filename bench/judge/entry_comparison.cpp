#include "judge/entry_comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "judge/entry_rule.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// A counter that leaves 0, or a range with one degree of freedom, may be too large to print.
double factor_of(double logarithm) {
  return std::exp(std::clamp(logarithm, -std::log(1e6), std::log(1e6)));
}

ComparedEntry entry_row(const EntrySeries& series, const SharedFigure& figure,
                        const EntryOutcome& outcome) {
  const auto side = [&](const RunCosts& runs, double cost) -> Estimate {
    return {figure.value_at(cost), {}, runs.size() > 1 ? runs.size() : runs.front().size()};
  };
  const double sign = figure.higher_is_better ? -1 : 1;
  ComparedEntry row{.name = series.name,
                    .before = side(figure.before, outcome.baseline),
                    .after = side(figure.after, outcome.baseline + outcome.change),
                    .verdict = outcome.verdict,
                    .note = outcome.note,
                    .metric = figure.metric,
                    .statistic = outcome.by_fast_tenth ? "fast tenth" : figure.statistic,
                    .tolerance = figure.tolerance,
                    .could_miss = factor_of(outcome.could_miss) - 1,
                    .selector = series.newest().selector,
                    .undecided = outcome.verdict == Verdict::inconclusive};
  row.change = {
      factor_of(sign * outcome.change), {}, std::min(row.before.samples, row.after.samples)};
  if (const auto& range = outcome.range) {
    const auto [low, high] = std::minmax({sign * range->low, sign * range->high});
    row.change.interval = {factor_of(low), factor_of(high)};
  }
  return row;
}

class EntryRows {
 public:
  EntryRows(const EntryPolicy& policy, bool higher_is_better, Comparison& comparison)
      : policy_(&policy), higher_is_better_(higher_is_better), comparison_(&comparison) {}

  // Keeps the series for judging, or says why it cannot be judged.
  void take(const EntrySeries& whole, const BenchmarkRule& rule) {
    const bool gates = rule.gate.value_or(true);
    const auto cause = [&](const BenchmarkRun& run) {
      return why_unusable(*run.benchmark, policy_->metric.name);
    };
    const auto unusable = [&](const BenchmarkRun& run) { return !cause(run).empty(); };
    const auto failed = [](const BenchmarkRun& run) {
      return run.benchmark->error && !run.benchmark->skipped;
    };
    if (const auto run = std::ranges::find_if(whole.after, failed); run != whole.after.end()) {
      if (!policy_->strict && !whole.before.empty() && std::ranges::all_of(whole.before, failed))
        return name("failed on both sides", whole, cause(*run));
      return add({.name = whole.name,
                  .verdict = Verdict::error,
                  .note = fmt::format("failed at {}:{}: {}", run->file->path.string(),
                                      run->benchmark->line, cause(*run))},
                 gates);
    }
    EntrySeries series = whole;
    series.paired &= std::ranges::equal(whole.before, whole.after, {}, unusable, unusable);
    std::erase_if(series.before, unusable);
    std::erase_if(series.after, unusable);
    const std::string newest_cause = why_unusable(whole.newest(), policy_->metric.name);
    if (series.before.empty()) {
      if (!series.after.empty()) {
        name("new entries, so not compared", whole,
             whole.before.empty() ? "" : "before: " + cause(whole.before.back()));
      } else if (!whole.newest().skipped) {
        name("measured on neither side", whole, newest_cause);
      }
      return;
    }
    series.gone |= !newest_cause.empty();
    if (series.gone) name("entries measured before and not after", whole, newest_cause, gates);
    if (series.after.empty()) return;
    auto figures = shared_figures(series, policy_->metric.name, higher_is_better_,
                                  rule.tolerance.value_or(policy_->tolerance));
    if (figures.empty()) {
      return add({.name = whole.name,
                  .verdict = Verdict::inconclusive,
                  .note = "the sides have no statistic of it in common"},
                 gates);
    }
    deciding_.push_back(std::move(figures.front()));
    std::move(figures.begin() + 1, figures.end(), std::back_inserter(further_));
    taken_.push_back({std::move(series), gates, further_.size()});
  }

  void finish() {
    const auto outcomes = judge_entries(deciding_);
    const auto further_outcomes = judge_entries(further_);
    for (std::size_t index = 0, next = 0; index < taken_.size(); ++index) {
      const auto& [series, gates, further_end] = taken_[index];
      ComparedEntry row = entry_row(series, deciding_[index], outcomes[index]);
      for (; next < further_end; ++next)
        hold_against(series, further_[next], further_outcomes[next], row);
      require_must_catch(row);
      // Older runs may speak against an entry that the newest lacks, but not for it.
      if (series.gone && is_green(row.verdict)) continue;
      row.undecided &= !series.gone && (gates || !row.change.interval);
      add_notes(series, row);
      add(std::move(row), gates);
    }
    constexpr std::size_t most_named = 50;
    for (auto& [heading, names] : named_) {
      const std::size_t more = names.size() - std::min(names.size(), most_named);
      names.resize(names.size() - more);
      add_shortfall(
          *comparison_,
          heading.first + ": " + join(names) + (more > 0 ? fmt::format(" and {} more", more) : ""),
          heading.second && policy_->strict);
    }
  }

 private:
  struct Taken {
    EntrySeries series;
    bool gates;
    std::size_t further_end;
  };

  void name(const std::string& heading, const EntrySeries& series, const std::string& cause = "",
            bool is_shortfall = false) {
    named_[{heading, is_shortfall}].push_back(series.name +
                                              (cause.empty() ? "" : " (" + cause + ")"));
  }

  // A loss in a further figure takes a pass away.
  void hold_against(const EntrySeries& series, const SharedFigure& figure,
                    const EntryOutcome& outcome, ComparedEntry& row) {
    if (figure.metric != row.metric)
      name("the work of an iteration changed, by " + figure.metric, series);
    // More turns can settle a doubt, which stored runs get the benefit of.
    const bool in_doubt = series.paired && outcome.change > std::log1p(figure.tolerance);
    if (!is_green(row.verdict) || !(is_red(outcome.verdict) || in_doubt)) return;
    const ComparedEntry other = entry_row(series, figure, outcome);
    row.verdict = Verdict::inconclusive;
    row.undecided = other.undecided;
    row.note = fmt::format("its {} {} is {}, and was {}", figure.statistic, figure.metric,
                           other.value_text(other.after), other.value_text(other.before));
  }

  void require_must_catch(ComparedEntry& row) const {
    const double loss = policy_->must_catch.value_or(HUGE_VAL);
    constexpr double rounding = 1e-9;
    if (!is_green(row.verdict) || row.could_miss <= loss + rounding) return;
    row.verdict = Verdict::inconclusive;
    row.undecided = loss > row.tolerance;
    row.note = fmt::format("it could miss the loss of {:g}% that --must-catch names", 100 * loss);
  }

  void add_notes(const EntrySeries& series, const ComparedEntry& row) {
    if (!series.paired && (row.undecided || (is_red(row.verdict) && series.before.size() == 1))) {
      add_once(comparison_->notes,
               "to tell noise from a change, let the programs take turns: umgate compare --run "
               "BASE HEAD");
    }
    if (series.paired && is_green(row.verdict) && series.newest().figures.front().whole) {
      add_once(
          comparison_->notes,
          "a cost that comes more seldom than once a repetition can pass; --benchmark_min_time "
          "makes repetitions longer");
    }
    if (!series.paired && is_green(row.verdict) && !row.note.empty())
      name("slower in some runs, but not in most or in the newest", series);
    if (row.metric == real_time_metric && waits_for_cpu(series))
      name("real time is far above CPU time, so --metric cpu_time may be steadier for", series);
    for (const auto& [key, was, is] : differences_in(series))
      add_once(comparison_->notes, fmt::format("{} was {} and is {}", key, was, is));
    // A folder of files counts as one run until it is known how many of them repeat each other.
    comparison_->runs_before = std::max(comparison_->runs_before, series.before.size());
    comparison_->runs_after = std::max(comparison_->runs_after, series.after.size());
  }

  void add(ComparedEntry row, bool gates) {
    if (!gates) {
      row.note = fmt::format("not gated; it would be '{}'{}{}", name_of(row.verdict),
                             row.note.empty() ? "" : ": ", row.note);
      row.verdict = Verdict::reported;
    }
    auto& could_miss = comparison_->coverage.could_miss;
    if (is_green(row.verdict)) could_miss = std::max(could_miss, row.could_miss);
    comparison_->verdict = combined(comparison_->verdict, row.verdict);
    comparison_->entries.push_back(std::move(row));
  }

  const EntryPolicy* policy_;
  bool higher_is_better_;
  Comparison* comparison_;
  std::vector<Taken> taken_;
  std::vector<SharedFigure> deciding_;
  std::vector<SharedFigure> further_;
  // By the heading, and by whether `--strict` makes them red.
  std::map<std::pair<std::string, bool>, std::vector<std::string>> named_;
};

}  // namespace

std::string ComparedEntry::value_text(const Estimate& side) const {
  if (side.samples == 0) return "-";
  return is_time(metric) ? time_text(side.value) : number_text(side.value);
}

void compare_entries(const ImportedFiles& before, const ImportedFiles& after,
                     const EntryPolicy& policy, Comparison& comparison) {
  const auto all = entry_series(before, after);
  const auto& [metric, stated] = policy.metric;
  const bool higher = stated.value_or(is_rate(all, metric));
  if (!is_time(metric) && !stated) {
    comparison.notes.push_back(
        fmt::format("{0} is taken to be better when {1}; --metric {0}:{2} says otherwise", metric,
                    higher ? "higher" : "lower", higher ? "lower" : "higher"));
  }
  EntryRows rows(policy, higher, comparison);
  for (const EntrySeries& series : all) {
    if (const auto rule = policy.rule_for(series.newest())) rows.take(series, *rule);
  }
  rows.finish();
}

}  // namespace umgate
