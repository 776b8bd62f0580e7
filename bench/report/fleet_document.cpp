#include <fmt/format.h>

#include <algorithm>

#include "report/grouped_lines.hpp"
#include "report/labels.hpp"
#include "report/next_steps.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::size_t problems_per_machine = 3;
constexpr std::size_t deviations_named = 4;
constexpr std::size_t trend_rows = 5;

// What machines do when this part of them works, as a verb in the plural and the rest.
std::pair<const char*, const char*> activity_of(Part part) {
  switch (part) {
    case Part::faults:
      return {"fault", ""};
    case Part::migration:
      return {"prefetch", ""};
    case Part::link:
      return {"transfer", " pinned memory"};
    case Part::staging:
      return {"transfer", " pageable memory"};
    case Part::gpu:
      return {"run", " kernels"};
    case Part::remote:
      return {"run", " kernels on host memory"};
    case Part::overlap:
      return {"run", " overlapped work"};
    case Part::placement:
      return {"run", " work on placed pages"};
    case Part::calls:
      return {"call", " the driver"};
    case Part::host:
      return {"run", " CPU work"};
    case Part::peer:
      return {"transfer", " between GPUs"};
    case Part::latency:
      return {"reach", " the host"};
    case Part::allocation:
      return {"allocate", ""};
    default:
      return {"run", ""};
  }
}

bool gained(const Report& report, std::size_t machine) {
  const JudgedRun& run = report.runs[machine];
  const auto faster = [&](const LevelChange& change) {
    return change.change < 0 && change.driver == driver_name(run.facts);
  };
  return std::ranges::any_of(report.lives[machine].history.changes, faster) ||
         std::ranges::any_of(series_of({&run}), [](const Series& series) {
           return series.last->verdict == Verdict::improved;
         });
}

std::string predicate_of(const Report& report, const Effect& effect) {
  const bool one = effect.machines.size() == 1;
  switch (effect.kind) {
    case Effect::slower: {
      const auto [verb, object] = activity_of(effect.part);
      const char* ending = std::string_view(verb).ends_with("ch") ? "es" : "s";
      return fmt::format("{}{}{} {}{}", verb, one ? ending : "", object,
                         slowdown_text(effect.factor),
                         effect.against.empty() ? "" : " than those on " + effect.against);
    }
    case Effect::not_passing:
      return "did not pass";
    case Effect::unchanged:
      if (std::ranges::any_of(effect.machines, [&](auto run) { return gained(report, run); })) {
        return one ? "is no slower" : "are no slower";
      }
      return one ? "is unchanged" : "are unchanged";
    case Effect::uncalibrated:
      return "passed without a calibration";
    case Effect::slower_otherwise:
      return one ? "is slower for another reason" : "are slower for another reason";
    case Effect::accepted:
      return "passed by an acceptance";
    case Effect::unjudged:
      break;
  }
  return "judged nothing";
}

// Only a sentence's first clause has a noun: "all 3 nodes on 590 ...; the 12 on 580 ...".
std::string subject_of(const Cohort& cohort, const Effect& effect, const std::string& noun) {
  const std::size_t all = cohort.machines.size();
  const std::string things = noun.empty() ? std::to_string(all) : counted(all, noun);
  const std::string driver = cohort.driver == unknown ? "an unknown driver" : cohort.driver;
  if (effect.machines.size() < all) {
    return fmt::format("{} of the {} on {}", effect.machines.size(), things, driver);
  }
  return fmt::format("{} {} on {}", all > 2 && !noun.empty() ? "all" : "the", things, driver);
}

Section machine_section(const Report& report) {
  Table table{{"machine", "GPU", "driver", "calibrated on", "CUDA", "date", "ratios passed"}};
  for (const auto& name : report.silent) {
    table.rows.push_back({{name, "-", "-", "-", "-", "-", "sent nothing"}, Verdict::error});
  }
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    table.rows.push_back(
        {{report.labels[index],
          stated(run.facts, fact::gpu_name) + (run.simulated ? " (simulated)" : ""),
          driver_name(run.facts), run.calibrated_driver.value_or("-"),
          stated(run.facts, fact::toolkit), day_of(date_text(run)), passed_text(run)},
         run.verdict});
  }
  return {"Machines", {}, std::move(table)};
}

Section calibration_section(const Report& report) {
  Table table{{"machine", "calibrated", ">days ago", "on driver", "accepted"}};
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const MachineLife& life = report.lives[index];
    if (life.calibrated.empty()) continue;
    std::vector<std::string> ids;
    for (const Bound& bound : report.runs[index].coverage.consents) add_once(ids, bound.id);
    table.rows.push_back(
        {{report.labels[index], day_of(life.calibrated),
          life.calibration_age ? fmt::format("{:.0f}", *life.calibration_age) : "-",
          report.runs[index].calibrated_driver.value_or("-"),
          ids.empty() ? "-" : first_few(ids, problems_per_machine)}});
  }
  return {"Calibrations", {}, std::move(table)};
}

Section fleet_problems(const Report& report, const View& view) {
  std::vector<Problem> all;
  std::ranges::transform(report.silent, std::back_inserter(all), silence_of);
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    auto problems = plain_problems(report.runs[index], view);
    if (!view.verbose && problems.size() > problems_per_machine) {
      problems[problems_per_machine - 1].text +=
          fmt::format("; and {} more (--verbose)", problems.size() - problems_per_machine);
      problems.resize(problems_per_machine);
    }
    for (const Problem& problem : problems) {
      all.push_back({problem.verdict, report.labels[index] + ": " + problem.text});
    }
  }
  std::ranges::stable_sort(all, GravestFirst(), &Problem::verdict);
  return problem_section(all);
}

// Says each line once, with the machines that it is true of.
template <typename LinesOfRun>
Section by_machine(const char* heading, const Report& report, const View& view, LinesOfRun lines) {
  GroupedLines grouped;
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    for (const auto& line : lines(report.runs[index])) grouped.add(line, report.labels[index]);
  }
  return list_section(heading, grouped.lines(view));
}

std::vector<std::string> cause_lines(const JudgedRun& run) {
  std::vector<std::string> lines;
  lines.reserve(run.causes.size());
  for (const Cause& cause : run.causes) lines.push_back("Likely cause: " + cause.headline);
  return lines;
}

// What to do about the machine that fared worst.
Section fleet_steps(const Report& report, const View& view) {
  const auto run = std::ranges::min_element(report.runs, GravestFirst(), &JudgedRun::verdict);
  if (run == report.runs.end()) return {};
  Section steps = next_steps(*run, plain_problems(*run, view), view);
  const std::string& name = report.labels[static_cast<std::size_t>(run - report.runs.begin())];
  for (Item& step : steps.items) step.text = name + ": " + step.text;
  return steps;
}

std::string fleet_tally(const Report& report) {
  std::vector<std::string> parts;
  if (!report.silent.empty()) parts.push_back(fmt::format("{} sent nothing", report.silent.size()));
  std::vector<Verdict> verdicts;
  std::ranges::transform(report.runs, std::back_inserter(verdicts), &JudgedRun::verdict);
  add_once(parts, tally_text(verdicts));
  const std::size_t differences = report.differences.size();
  return "machines: " + join(parts) +
         (differences == 0 ? "" : "; " + counted(differences, "difference") + " between peers");
}

}  // namespace

std::string rollout_text(const Report& report, const Rollout& rollout) {
  const Facts& facts = report.runs[rollout.front().machines.front()].facts;
  // Each GPU has a run of its own, so counting them as nodes would overstate a fleet of large ones.
  std::string noun = "node";
  for (const Cohort& cohort : rollout) {
    for (const std::size_t machine : cohort.machines) {
      const std::string gpus = value_of(report.runs[machine].facts, fact::gpu_count);
      if (!gpus.empty() && gpus != "1") noun = "GPU";
    }
  }
  std::vector<std::string> clauses;
  for (const Cohort& cohort : rollout) {
    for (const Effect& effect : cohort.effects) {
      clauses.push_back(subject_of(cohort, effect, clauses.empty() ? noun : "") + ' ' +
                        predicate_of(report, effect));
    }
  }
  return fmt::format("{}: {}.",
                     facts.contains(fact::gpu_name) ? facts.at(fact::gpu_name) : "No GPU",
                     join(clauses, "; "));
}

std::string difference_text(const Report& report, const Difference& difference) {
  const std::size_t one = difference.machines.front();
  const std::size_t other = difference.machines.back();
  const std::string gpu = value_of(report.runs[one].facts, fact::gpu_name);
  std::vector<std::string> ratios;
  std::vector<std::string> facts;
  ratios.reserve(difference.ratios.size());
  facts.reserve(difference.facts.size());
  for (const auto& [key, value, peers] : difference.ratios) {
    ratios.push_back(
        fmt::format("{} is {} against {}", title_of(key), number_text(value), number_text(peers)));
  }
  for (const auto& [key, theirs, own] : difference.facts) {
    facts.push_back(fmt::format("{} is {} against {}", key, own, theirs));
  }
  const std::string who =
      one == other
          ? fmt::format("{} differs from its peers with a {}", report.labels[one], gpu)
          : fmt::format("{} and {} differ from each other, and no third {} shows which is right",
                        report.labels[one], report.labels[other], gpu);
  return fmt::format(
      "{}: {}.{}", who, first_few(ratios, deviations_named, "; "),
      facts.empty() ? ""
                    : " In the environment, " + first_few(facts, deviations_named, "; ") + '.');
}

Document fleet_document(const Report& report, const View& view) {
  const std::size_t machines = report.runs.size() + report.silent.size();
  Document document{"fleet", report.verdict, report.simulated,
                    "the worst of " + counted(machines, "machine") + gaps_text(report.runs),
                    fleet_tally(report)};
  Section conclusions{"The rollout"};
  for (const Rollout& rollout : report.rollouts) {
    conclusions.items.push_back({.text = rollout_text(report, rollout), .prominent = true});
  }
  Section causes = by_machine("Why", report, view, cause_lines);
  for (Item& item : causes.items) item.prominent = true;
  document.answer = {std::move(conclusions), level_change_section(report, view), std::move(causes),
                     fleet_steps(report, view)};

  std::vector<std::string> models;
  for (const auto& run : report.runs) add_once(models, value_of(run.facts, fact::gpu_name));
  document.about = {
      fmt::format("Fleet of {}{}{}", machines, models.empty() ? "" : ": ", join(models))};

  Section differences{"Differences between peers"};
  for (const Difference& difference : report.differences) {
    differences.items.push_back({difference_text(report, difference)});
  }
  // The machines come first, so that a job summary that is cut short still has every verdict.
  document.details = {
      machine_section(report), fleet_problems(report, view), std::move(differences),
      calibration_section(report),
      by_machine("Acceptances and wide margins", report, view,
                 [&](const JudgedRun& run) { return terms_of(run.coverage, view); })};
  for (const Trend& trend : report.trends) {
    document.details.push_back(trend_section("Median ratios over time with a " + trend.gpu, trend,
                                             view.verbose ? std::string::npos : trend_rows));
  }
  return document;
}

}  // namespace umgate
