#include "judge/published.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "judge/outcome.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

void require_one_gpu(const std::vector<JudgedRun>& runs, const char* key) {
  const JudgedRun* first = nullptr;
  for (const auto& run : runs) {
    if (!run.facts.contains(key)) continue;
    if (first == nullptr) first = &run;
    if (run.facts.at(key) == first->facts.at(key)) continue;
    throw InputError(fmt::format(
        "{} and {} are of different GPUs ('{}' and '{}'); name the results of each",
        first->path.string(), run.path.string(), first->facts.at(key), run.facts.at(key)));
  }
}

// A ratio or a time in seconds as it is printed, with its interval where that is known.
std::optional<Estimate> number_of(const Column& column, const std::string& row) {
  Estimate number = column.estimates.contains(row) ? column.estimates.at(row) : Estimate();
  if (!column.ratios.contains(row) && !column.times.contains(row)) return std::nullopt;
  number.value = column.ratios.contains(row) ? column.ratios.at(row) : column.times.at(row) / 1e3;
  return number;
}

// A published value is a limit on both sides, since a gain makes a lesson as untrue as a loss.
Verdict verdict_on(const Estimate& now, double published, double tolerance) {
  const Bound bound{"", Limit{{published * (1 - tolerance), published * (1 + tolerance)}}};
  Measurement seen;
  seen.estimate = now;
  return outcome_of(standings_of({}, {seen}, bound, {}), Evidence::runs).verdict;
}

}  // namespace

std::string Column::text_of(const std::string& row) const {
  if (ratios.contains(row)) return number_text(ratios.at(row));
  if (times.contains(row)) return time_text(times.at(row) / 1e3);
  if (attributes.contains(row)) return attributes.at(row);
  if (about.contains(row)) return about.at(row);
  return row == "gpu" ? gpu : "";
}

std::optional<std::size_t> Published::column_named(const std::string& name) const {
  std::optional<std::size_t> numbered;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    if (columns[index].label == name) return index;
    if (std::to_string(index + 1) == name) numbered = index;
  }
  return numbered;
}

std::string Published::heading_of(std::size_t column) const {
  const Column& own = columns.at(column);
  if (!own.label.empty()) return own.label;
  const bool alone = std::ranges::count(columns, own.gpu, &Column::gpu) == 1;
  return alone ? own.gpu : fmt::format("{} ({})", own.gpu, column + 1);
}

JudgedRun run_to_publish(std::vector<JudgedRun> runs) {
  std::ranges::stable_sort(runs, std::greater(), &JudgedRun::date);
  require_one_gpu(runs, fact::gpu_name);
  require_one_gpu(runs, fact::gpu_uuid);
  if (runs.size() > 1 && (runs.back().date.empty() || runs[0].date == runs[1].date)) {
    throw InputError(fmt::format("the dates of {} and {} do not tell which is newer; name each run",
                                 runs[0].path.string(),
                                 (runs.back().date.empty() ? runs.back() : runs[1]).path.string()));
  }
  return std::move(runs.at(0));
}

std::vector<std::optional<std::size_t>> columns_for(const Published& published,
                                                    const std::vector<Column>& runs) {
  std::vector<std::optional<std::size_t>> found;
  found.reserve(runs.size());
  for (const Column& run : runs) {
    const auto alike = [&](const Column& other) { return same_gpu(other.gpu, run.gpu); };
    std::optional<std::size_t> place;
    if (!run.label.empty()) place = published.column_named(run.label);
    // Where a model has more columns than runs, its first ones are of earlier terms, and stay.
    auto spare =
        std::ranges::count_if(published.columns, alike) - std::ranges::count_if(runs, alike);
    for (std::size_t index = 0; index < published.columns.size(); ++index) {
      if (place || !run.label.empty() || !alike(published.columns[index])) continue;
      if (spare-- <= 0 && std::ranges::count(found, std::optional(index)) == 0) place = index;
    }
    found.push_back(place);
  }
  return found;
}

std::optional<std::string> mismatch_of(const Column& then, const Column& now) {
  if (!same_gpu(then.gpu, now.gpu)) {
    return fmt::format("the table is of a {}, and this run is of a {}", then.gpu, now.gpu);
  }
  if (then.simulated != now.simulated) return "of the table and this run, only one is simulated";
  return std::nullopt;
}

std::vector<RecheckedRow> recheck(const Published& published, std::size_t column, const Column& now,
                                  const std::vector<std::string>& rows) {
  const Column& then = published.columns.at(column);
  std::vector<RecheckedRow> checked;
  for (const std::string& name : rows) {
    const auto was = number_of(then, name);
    if (!was && !then.attributes.contains(name)) continue;
    RecheckedRow row{name, then.text_of(name), now.text_of(name), {}, Verdict::fail, column};
    if (const auto is = number_of(now, name); was && is) {
      row.change = is->value / was->value - 1;
      row.verdict =
          verdict_on(*is, was->value,
                     then.ratios.contains(name) ? published.tolerance : published.time_tolerance);
    } else if (row.then == row.now) {
      row.verdict = Verdict::pass;
    }
    checked.push_back(std::move(row));
  }
  return checked;
}

std::optional<std::string> loss_by_replacing(const Column& earlier, const Column& next) {
  if (earlier.simulated && !next.simulated) return std::nullopt;
  if (auto mismatch = mismatch_of(earlier, next)) return mismatch;
  const bool shares_a_ratio = std::ranges::any_of(
      earlier.ratios, [&](const auto& ratio) { return next.ratios.contains(ratio.first); });
  if (earlier.ratios.empty() || shares_a_ratio) return std::nullopt;
  return "this run measured none of the table's ratios";
}

}  // namespace umgate
