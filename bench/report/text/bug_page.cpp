#include "report/text/bug_page.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "model/catalog.hpp"
#include "report/labels.hpp"
#include "report/next_steps.hpp"
#include "report/problems.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "report/text/escape.hpp"
#include "report/text/markdown_printer.hpp"

namespace umgate {
namespace {

// A few scenarios show a fault as well as all of them would.
constexpr std::size_t scenarios_reproduced = 3;

struct Suspect {
  std::string scenario;
  std::size_t size;
  std::string ratio = {};
  bool migrates = false;
};

bool migrates(const JudgedRatio& ratio) {
  return std::ranges::any_of(
      std::array{ratio.numerator.part, ratio.denominator.part}, [](Part part) {
        return part == Part::faults || part == Part::migration || part == Part::placement;
      });
}

// Beside a failure, what was merely inconclusive would only distract whoever reads the tracker.
bool worth_reporting(Verdict verdict, Verdict overall) {
  return needs_attention(verdict) && (verdict != Verdict::inconclusive || verdict == overall);
}

// The suspects of the gravest problems come first.
Section reproduction(const JudgedRun& run, std::vector<Suspect> suspects,
                     const std::vector<Problem>& problems, const View& view) {
  std::ranges::stable_sort(suspects, {}, [&](const Suspect& suspect) {
    return std::ranges::find(problems, suspect.ratio, &Problem::ratio);
  });
  Section section{"How to reproduce it"};
  std::set<std::string> told = {custom_scenario};
  for (const Suspect& suspect : suspects) {
    if (told.size() > scenarios_reproduced || !told.insert(suspect.scenario).second) continue;
    const auto rerun = rerun_command(run, suspect.scenario, suspect.size, view);
    std::vector<std::string> profile = {"nsys profile", "--trace=cuda"};
    if (suspect.migrates) {
      profile.insert(profile.end(),
                     {"--cuda-um-cpu-page-faults=true", "--cuda-um-gpu-page-faults=true"});
    }
    profile.push_back("--output=" + shell_word(suspect.scenario));
    profile.insert(profile.end(), rerun.begin(), rerun.end());
    // Tracing slows the work, and a gate that waits for that to pass would only fill the profile.
    profile.emplace_back("--patience 0");
    if (const Declaration* known = find_scenario(catalog(), suspect.scenario)) {
      const std::string& text = known->method.empty() ? known->about : known->method;
      if (!text.empty()) section.items.push_back({known->name + ": " + text + '.'});
    }
    section.items.push_back({"Run " + suspect.scenario + " alone", {}, rerun});
    section.items.push_back({"Profile it with Nsight Systems", {}, std::move(profile)});
  }
  if (const std::string driver = driver_name(run.facts);
      !section.empty() && driver != stated(run.facts, fact::driver)) {
    section.items.push_back({"The driver was " + driver +
                             ", which is not that module's own library. To load such a library, "
                             "put its folder first on LD_LIBRARY_PATH."});
  } else if (!section.empty() && run.facts.contains(fact::against) &&
             std::ranges::count(run.changes, fact::library, &FactChange::key) > 0) {
    section.items.push_back(
        {"The program after --against is a script that runs umgate with the "
         "other driver library's folder first on LD_LIBRARY_PATH."});
  }
  return section;
}

// `before` is empty where there is nothing to compare with.
Section environment_section(const Facts& before, const Facts& after) {
  Table table{{"fact", "before", "after"}};
  if (before.empty()) table.headings = {"fact", "value"};
  for (const auto& [key, value] : after) {
    const std::string was = stated(before, key);
    // The modules have dozens of parameters, which matter only if they moved.
    const bool parameter = key.starts_with("uvm.") || key.starts_with(fact::module_parameter);
    if (parameter && (was == unknown || was == value)) continue;
    table.rows.push_back({{key, value}});
    if (!before.empty()) table.rows.back().cells = {key, was, was == value ? "the same" : value};
  }
  return {"Versions and hardware", {}, std::move(table)};
}

// The advice to accept a loss is for the operator, and not for whoever reads the tracker.
Document bug_document(Document document, std::vector<Problem> problems,
                      const std::vector<Cause>& causes, const std::vector<FactChange>& changes) {
  std::erase_if(problems, [&](const Problem& problem) {
    return needs_attention(problem.verdict) && !worth_reporting(problem.verdict, document.verdict);
  });
  document.answer = {problem_section(problems), cause_section(causes), change_section(changes)};
  document.answer.front().heading = "What moved";
  document.about.emplace_back("measured and judged by umgate " UMGATE_VERSION);
  document.details.clear();
  return document;
}

Document run_bug(const JudgedRun& run, const View& view) {
  const auto problems = plain_problems(run, view);
  Document document = bug_document(document_of(run, view), problems, run.causes, run.changes);
  std::vector<Suspect> suspects;
  for (const auto& scenario : run.scenarios) {
    const std::size_t size = scenario.sized ? scenario.size : default_size;
    if (worth_reporting(scenario.verdict, document.verdict) && scenario.ratios.empty()) {
      suspects.push_back({scenario.name, size});
    }
    for (const auto& ratio : scenario.ratios) {
      if (!worth_reporting(ratio.verdict, document.verdict)) continue;
      suspects.push_back({scenario.name, size, ratio.id, migrates(ratio)});
    }
  }
  const auto calibrations = run.bounds.calibrations();
  Facts before = calibrations.empty() ? Facts() : calibrations.front()->calibration.value().facts;
  Facts after = run.facts;
  // The run's own facts may be those of either side, and its changes tell the two apart.
  if (run.facts.contains(fact::against)) {
    before = after;
    for (const auto& [key, was, is] : run.changes) {
      before[key] = was;
      after[key] = is;
    }
  }
  document.details = {reproduction(run, std::move(suspects), problems, view),
                      environment_section(before, after),
                      paired_section(run),
                      {"Ratios", {}, ratio_table(run, view)},
                      terms_section(run.coverage, view),
                      list_section("Notes", notes_of(run, view))};
  return document;
}

View whole(View view) {
  view.verbose = true;
  return view;
}

}  // namespace

std::string comparison_bug(const Comparison& comparison, const View& view) {
  const View all = whole(view);
  const auto problems = plain_problems(comparison, all);
  Document document =
      bug_document(document_of(comparison, all), problems, comparison.causes, comparison.changes);
  std::vector<Suspect> suspects;
  for (const ComparedRatio& pair : comparison.ratios) {
    if (!worth_reporting(pair.after.verdict, document.verdict)) continue;
    suspects.push_back({pair.scenario, pair.size, pair.after.id, migrates(pair.after)});
  }
  // The table keeps to the scenarios that show the fault, and the tally speaks for the rest.
  Comparison shown = comparison;
  std::erase_if(shown.ratios, [&](const ComparedRatio& pair) {
    return !suspects.empty() &&
           std::ranges::count(suspects, pair.scenario, &Suspect::scenario) == 0;
  });
  const Document compared = document_of(shown, all);
  document.details = {reproduction(comparison.after, std::move(suspects), problems, all),
                      environment_section(comparison.before.facts, comparison.after.facts)};
  document.details.insert(document.details.end(), compared.details.begin(), compared.details.end());
  return document_markdown(std::move(document), all);
}

std::string report_bug(const Report& report, const View& view) {
  if (report.runs.empty()) return report_markdown(report, view);
  if (report.change && report.change->verdict == Verdict::fail) {
    // Earlier runs on the same driver may be just as slow, and then show nothing of the failure.
    const JudgedRun& newest = report.worse_today ? *report.worse_today : report.runs.back();
    if (newest.verdict == Verdict::fail && same_driver(report.change->before.facts, newest.facts)) {
      return document_markdown(run_bug(newest, whole(view)), whole(view));
    }
    return comparison_bug(*report.change, view);
  }
  const auto current = report.runs.begin() + static_cast<std::ptrdiff_t>(report.first_current());
  const JudgedRun& worst_run =
      *std::ranges::min_element(current, report.runs.end(), GravestFirst(), &JudgedRun::verdict);
  Document document = run_bug(worst_run, whole(view));
  if (report.kind == Report::Kind::fleet) {
    const Document fleet = fleet_document(report, view);
    document.answer.insert(document.answer.begin(), fleet.answer.front());
    document.about.push_back("the worst of a fleet; " + fleet.tally);
  }
  return document_markdown(std::move(document), whole(view));
}

}  // namespace umgate
