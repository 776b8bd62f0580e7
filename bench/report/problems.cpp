#include "report/problems.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "judge/standing.hpp"
#include "report/entry_text.hpp"
#include "report/grouped_lines.hpp"
#include "report/labels.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// A ratio, with the words that say at what size and on which machine it was measured.
struct PlacedRatio {
  const JudgedRatio* ratio;
  std::string where;
};

// A problem with the factor by which it misses, and the number of ratios that it moved.
struct RankedProblem {
  Problem problem;
  double factor = 1;
  std::size_t ratios = 1;

  // A slow link slows a dozen arms by about as much. The one that moved the most ratios is nearest
  // to the cause, and so should come first.
  [[nodiscard]] double weight() const { return static_cast<double>(ratios) * std::log(factor); }
};

constexpr std::size_t ratios_named = 2;

// In a comparison, the bound that comes from the runs before stands in no file.
const char* reference_of(const Bound& bound, bool compared) {
  if (compared && bound.file.empty()) return "before";
  return bound.is<Accepted>() ? "accepted" : "calibrated";
}

std::string arm_change_text(const JudgedArm& arm, const Loss& change, const std::string& where,
                            const char* verb, const char* reference) {
  return fmt::format("{} {} {} than {}{}: {}, was {}", arm.name, verb,
                     slowdown_text(change.factor()), reference, where,
                     time_and_rate_text(arm.bytes, change.seconds),
                     time_and_rate_text(arm.bytes, change.calibrated_seconds));
}

// The arm that gained the most, at the level by which the bound judges.
Loss gain_of(const JudgedRatio& ratio, const Baseline& baseline) {
  const Level was = ratio.level_in(baseline);
  const Level now = ratio.level();
  const Loss top{true, was.numerator, now.numerator};
  const Loss bottom{false, was.denominator, now.denominator};
  return top.factor() <= bottom.factor() ? top : bottom;
}

// For a ratio with no calibrated times to go by, all that is known is how far outside it lies.
RankedProblem outside_bound(const JudgedRatio& ratio, const std::string& where) {
  const Bound& bound = ratio.bound.value();
  const double value = ratio.estimate.value;
  const Range range = bound.range();
  const bool above = range.above(value);
  const double factor = above ? value / range.max.value() : range.min.value_or(value) / value;
  const std::string how =
      range.holds(value) ? "but its interval of " + interval_text(ratio.estimate) + " crosses"
                         : fmt::format("{:.0f}% {}", 100 * (above ? factor - 1 : 1 - 1 / factor),
                                       above ? "above" : "below");
  return {{ratio.verdict,
           fmt::format(
               "{}{} is {}, {} its {} bound of {}{}: {} took {} and {} took {}{}", ratio.id, where,
               number_text(value), how, basis_text(bound), range_text(bound),
               bound.file.empty() ? "" : fmt::format(" ({}:{})", bound.file.string(), bound.line),
               ratio.numerator.name, arm_time_text(ratio.numerator), ratio.denominator.name,
               arm_time_text(ratio.denominator),
               ratio.verdict == Verdict::fail ? "" : "; " + ratio.note),
           ratio.id},
          factor};
}

class ProblemWriter {
 public:
  ProblemWriter(const View& view, bool compared) : view_(&view), compared_(compared) {}

  // What is wrong with a run or a scenario as a whole comes before any ratio of the same verdict.
  void add_whole(Problem problem) { ranked_.push_back({std::move(problem), HUGE_VAL}); }

  void add_ranked(RankedProblem problem) { ranked_.push_back(std::move(problem)); }

  void add_ratio(const JudgedRatio& ratio, const std::string& where) {
    const Baseline* baseline = ratio.bound ? ratio.bound->baseline() : nullptr;
    if (ratio.pairs && (needs_attention(ratio.verdict) || ratio.verdict == Verdict::improved)) {
      const double change = ratio.measured() ? ratio.estimate.value : 1;
      add_ranked({{ratio.verdict, ratio.id + where + ": " + ratio.note, ratio.id},
                  std::max(change, 1 / change)});
    } else if (ratio.verdict == Verdict::improved && baseline != nullptr) {
      add_to_arm({&ratio, where}, gain_of(ratio, *baseline));
    } else if (!needs_attention(ratio.verdict)) {
      return;
    } else if (ratio.loss) {
      add_to_arm({&ratio, where}, *ratio.loss);
    } else if (ratio.measured() && ratio.bound &&
               (ratio.verdict == Verdict::fail ||
                (baseline == nullptr && ratio.disturbances.empty() && !ratio.surely_inside()))) {
      add_ranked(outside_bound(ratio, where));
    } else {
      by_note_[ratio.verdict].add(ratio.note, ratio.id + where);
    }
  }

  std::vector<Problem> finish() {
    for (const auto& [key, arm] : by_arm_) {
      const JudgedRatio& ratio = *arm.greatest.ratio;
      const JudgedArm& moved = arm.change.numerator ? ratio.numerator : ratio.denominator;
      const std::string text = ratio.verdict == Verdict::improved
                                   ? arm_change_text(moved, arm.change, arm.greatest.where, "is",
                                                     reference_of(ratio.bound.value(), compared_))
                                   : loss_text(ratio, arm.greatest.where, compared_);
      const std::string ids = first_few(arm.ids, view_->verbose ? arm.ids.size() : ratios_named);
      add_ranked({{ratio.verdict, fmt::format("{} [{}]", text, ids), arm.ids.front()},
                  size_of(arm.change),
                  arm.ids.size()});
    }
    for (const auto& [verdict, notes] : by_note_) {
      for (auto& line : notes.lines(*view_)) add_ranked({{verdict, std::move(line)}});
    }
    std::ranges::stable_sort(ranked_, [](const RankedProblem& one, const RankedProblem& other) {
      if (one.problem.verdict == other.problem.verdict) return one.weight() > other.weight();
      return outweighs(one.problem.verdict, other.problem.verdict);
    });
    std::vector<Problem> problems;
    problems.reserve(ranked_.size());
    for (auto& entry : ranked_) problems.push_back(std::move(entry.problem));
    return problems;
  }

 private:
  // The ratios that one arm moved, and the one in which it moved the most.
  struct MovedArm {
    PlacedRatio greatest;
    Loss change;
    // First come the `clearest`: those that the arm moved alone, as their numerator.
    std::vector<std::string> ids = {};
    std::ptrdiff_t clearest = 0;
  };

  static double size_of(const Loss& change) {
    return std::max(change.factor(), 1 / change.factor());
  }

  void add_to_arm(const PlacedRatio& placed, const Loss& change) {
    const JudgedRatio& ratio = *placed.ratio;
    const std::string& name = (change.numerator ? ratio.numerator : ratio.denominator).name;
    MovedArm& arm =
        by_arm_.try_emplace({name_of(ratio.verdict), name, placed.where}, MovedArm{placed, change})
            .first->second;
    const bool clear = change.numerator && !change.shared;
    arm.ids.insert(clear ? arm.ids.begin() + arm.clearest++ : arm.ids.end(), ratio.id);
    if (size_of(change) <= size_of(arm.change)) return;
    arm.greatest = placed;
    arm.change = change;
  }

  const View* view_;
  bool compared_;
  std::vector<RankedProblem> ranked_;
  std::map<std::tuple<std::string_view, std::string, std::string>, MovedArm> by_arm_;
  std::map<Verdict, GroupedLines, GravestFirst> by_note_;
};

// The scenarios that broke or were never measured, with one problem for each reason.
std::vector<Problem> stopped_scenarios(const JudgedRun& run, const View& view) {
  std::map<Verdict, GroupedLines, GravestFirst> stopped;
  for (const auto& scenario : run.scenarios) {
    if (needs_attention(scenario.verdict) && !scenario.reason.empty()) {
      stopped[scenario.verdict].add(scenario.reason, title_of(scenario));
    }
  }
  std::vector<Problem> problems;
  for (const auto& [verdict, reasons] : stopped) {
    for (auto& line : reasons.lines(view)) problems.push_back({verdict, std::move(line)});
  }
  return problems;
}

}  // namespace

std::string loss_text(const JudgedRatio& ratio, const std::string& where, bool compared) {
  const Bound& bound = ratio.bound.value();
  const bool sure = ratio.verdict == Verdict::fail;
  const JudgedArm& arm = *ratio.slow_arm();
  const std::string text =
      ratio.loss.value().sign == Loss::stalls
          ? fmt::format("{} stalls more often than {}{}: in {:.0f} of {}", arm.name,
                        reference_of(bound, compared), where,
                        arm.stalls * static_cast<double>(arm.seconds.samples),
                        counted(arm.seconds.samples, "sample"))
          : arm_change_text(arm, ratio.loss.value(), where, sure ? "is" : "may be",
                            reference_of(bound, compared));
  if (!sure) return text + "; " + ratio.note;
  const auto host = host_slowdown(ratio, bound);
  return host ? fmt::format("{}; the host's memory was {} than {}", text, slowdown_text(*host),
                            reference_of(bound, compared))
              : text;
}

std::vector<Problem> plain_problems(const JudgedRun& run, const View& view) {
  if (judged_nothing(run.verdict)) return {{run.verdict, "nothing was judged: " + run.reason}};
  ProblemWriter writer(view, false);
  for (auto& problem : stopped_scenarios(run, view)) writer.add_whole(std::move(problem));
  for (const auto& problem : run.problems) writer.add_whole(problem);
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      writer.add_ratio(ratio, scenario.sized ? size_suffix(scenario.size) : "");
    }
  }
  return writer.finish();
}

std::vector<Problem> plain_problems(const Comparison& comparison, const View& view) {
  ProblemWriter writer(view, true);
  for (const auto& problem : comparison.problems) writer.add_whole(problem);
  for (const ComparedRatio& pair : comparison.ratios) {
    writer.add_ratio(pair.after, title_of(pair).substr(pair.after.id.size()));
  }
  for (const ComparedEntry& entry : comparison.entries) {
    if (needs_attention(entry.verdict) || entry.verdict == Verdict::improved) {
      const double factor = entry.change.samples > 0 ? entry.change.value : 1;
      writer.add_ranked({{entry.verdict, entry_text(entry)}, std::max(factor, 1 / factor)});
    }
  }
  return writer.finish();
}

std::vector<Problem> full_problems(const JudgedRun& run) {
  std::vector<Problem> found;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (ratio.verdict != Verdict::improved && !needs_attention(ratio.verdict)) continue;
      found.push_back({ratio.verdict, title_of(scenario) + ": " + explain(ratio), ratio.id});
    }
  }
  for (auto& problem : stopped_scenarios(run, {true})) found.push_back(std::move(problem));
  found.insert(found.end(), run.problems.begin(), run.problems.end());
  return found;
}

std::string cause_text(const Cause& cause) {
  return fmt::format("Likely cause: {}. Shown by {}.", cause.headline,
                     first_few(cause.ratios, ratios_named));
}

Problem silence_of(const std::string& machine) {
  return {Verdict::error, machine + ": sent nothing; check that its job ran and kept its results"};
}

}  // namespace umgate
