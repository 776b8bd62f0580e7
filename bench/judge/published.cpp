#include "judge/published.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <umgate/error.hpp>

#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

void require_one_gpu(const std::vector<JudgedRun>& runs, const char* key) {
  const JudgedRun* first = nullptr;
  for (const auto& run : runs) {
    if (!run.facts.contains(key)) continue;
    if (first == nullptr) first = &run;
    if (run.facts.at(key) == first->facts.at(key)) continue;
    throw InputError(fmt::format(
        "{} and {} are of different GPUs ('{}' and '{}'); name the results of one",
        first->path.string(), run.path.string(), first->facts.at(key), run.facts.at(key)));
  }
}

std::string other_gpu_text(const std::string& published, const std::string& measured) {
  return fmt::format("the table is of a {}, and this run is of a {}", published, measured);
}

void recheck_ratio(const Published& published, const std::string& id, const JudgedRun& run,
                   Recheck& result) {
  const double was = published.ratios.at(id);
  const JudgedRatio* ratio = measured_ratio(run, id, published.size);
  if (ratio == nullptr) {
    result.ratios.push_back({id, was, std::nullopt, Verdict::not_measured});
    result.problems.push_back(
        {Verdict::fail,
         fmt::format("{} was published, and this run did not measure it at {}", id,
                     size_text(published.size)),
         id});
    return;
  }
  const double change = ratio->estimate.value / was - 1;
  const bool holds = std::abs(change) <= published.tolerance;
  result.ratios.push_back({id, was, ratio->estimate, holds ? Verdict::pass : Verdict::fail});
  if (holds) return;
  result.problems.push_back(
      {Verdict::fail,
       fmt::format("{} no longer holds: published as {}, now {} ({:+.1f}%)", id, number_text(was),
                   number_text(ratio->estimate.value), 100 * change),
       id});
}

}  // namespace

JudgedRun run_to_publish(std::vector<JudgedRun> runs) {
  std::ranges::stable_sort(runs, std::greater(), &JudgedRun::date);
  require_one_gpu(runs, fact::gpu_name);
  require_one_gpu(runs, fact::gpu_uuid);
  if (runs.size() > 1 && (runs.back().date.empty() || runs[0].date == runs[1].date)) {
    throw InputError(fmt::format("the dates of {} and {} do not tell which is newer; name one run",
                                 runs[0].path.string(),
                                 (runs.back().date.empty() ? runs.back() : runs[1]).path.string()));
  }
  return std::move(runs.at(0));
}

const JudgedRatio* measured_ratio(const JudgedRun& run, std::string_view id, std::size_t size) {
  for (const auto& scenario : run.scenarios) {
    if (scenario.sized && !same_size(scenario.size, size)) continue;
    for (const auto& ratio : scenario.ratios) {
      if (ratio.id == id && ratio.measured()) return &ratio;
    }
  }
  return nullptr;
}

Recheck recheck(const Published& published, const std::string& digest,
                const std::string& figure_digest, const JudgedRun& run) {
  Recheck result;
  const std::string gpu = value_of(run.facts, fact::gpu_name);
  if (!same_gpu(gpu, published.gpu)) {
    result.problems.push_back({Verdict::fail, other_gpu_text(published.gpu, gpu)});
  }
  if (published.simulated != run.simulated) {
    result.problems.push_back({Verdict::fail, "of the table and this run, only one is simulated"});
  }
  if (result.problems.empty()) {
    for (const auto& ratio : published.ratios) recheck_ratio(published, ratio.first, run, result);
  }
  if (published.digest.empty()) {
    result.notes.emplace_back(
        "this marker cannot show whether the visible table was edited; publish again to get one "
        "that can");
  } else if (published.digest != digest) {
    result.problems.push_back(
        {Verdict::fail,
         "the visible table was edited after it was published; publish it again, and keep your own "
         "words outside the markers"});
  }
  if (!published.figure_digest.empty() && published.figure_digest != figure_digest) {
    result.problems.push_back(
        {Verdict::fail, fmt::format("the figure {} {}; publish again", published.figure,
                                    figure_digest.empty() ? "is missing" : "was edited")});
  }
  if (!result.problems.empty()) result.verdict = Verdict::fail;
  return result;
}

std::optional<std::string> loss_by_replacing(const Published& earlier, const Published& next) {
  if (earlier.simulated && !next.simulated) return std::nullopt;
  if (!same_gpu(earlier.gpu, next.gpu)) return other_gpu_text(earlier.gpu, next.gpu);
  if (next.simulated && !earlier.simulated)
    return "the table was measured, and this run is simulated";
  const bool shares_a_ratio = std::ranges::any_of(
      earlier.ratios, [&](const auto& ratio) { return next.ratios.contains(ratio.first); });
  if (earlier.ratios.empty() || shares_a_ratio) return std::nullopt;
  return "this run measured none of the table's ratios";
}

}  // namespace umgate
