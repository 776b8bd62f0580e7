#include "report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/problems.hpp"
#include "report/scope.hpp"

namespace umgate {

Document document_of(const Report& report, const View& view) {
  if (report.kind == Report::Kind::fleet) return fleet_document(report, view);
  if (report.kind == Report::Kind::history) return history_document(report, view);
  return document_of(report.runs.front(), view);
}

Section list_section(std::string heading, const std::vector<std::string>& lines) {
  Section section{std::move(heading)};
  for (const auto& line : lines) section.items.push_back({line});
  return section;
}

Section problem_section(const std::vector<Problem>& problems) {
  const bool gains = std::ranges::all_of(
      problems, [](const Problem& problem) { return problem.verdict == Verdict::improved; });
  Section section{.heading = gains ? "Gains" : "Problems", .share = 8};
  for (const Problem& problem : problems) section.items.push_back({problem.text, problem.verdict});
  return section;
}

Section cause_section(const std::vector<Cause>& causes) {
  Section section{.heading = "Why", .share = 4};
  for (const Cause& cause : causes) {
    section.items.push_back({.text = cause_text(cause), .prominent = true});
  }
  return section;
}

Section terms_section(const Coverage& coverage, const View& view) {
  Section section = list_section("Acceptances and wide margins", terms_of(coverage, view));
  section.share = 4;
  return section;
}

Section change_section(std::vector<FactChange> changes) {
  constexpr std::array<std::string_view, 4> usual_suspects = {fact::driver, fact::toolkit,
                                                              fact::kernel, fact::link_loaded};
  std::ranges::stable_sort(changes, {}, [&](const FactChange& change) {
    return std::ranges::find(usual_suspects, change.key);
  });
  Section section{"What changed"};
  for (const auto& [key, before, after] : changes) {
    section.items.push_back({fmt::format("changed: {} from {} to {}", key, before, after)});
  }
  return section;
}

std::string passed_text(const JudgedRun& run) {
  std::size_t judged = 0;
  std::size_t passed = 0;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      judged += judged_nothing(ratio.verdict) ? 0 : 1;
      passed += is_green(ratio.verdict) ? 1 : 0;
    }
  }
  const bool rejudged = run.verdict_today && *run.verdict_today != run.verdict;
  return fmt::format("{} of {}{}{}", passed, judged, run.missing.empty() ? "" : ", partial run",
                     rejudged ? fmt::format("; today: {}", name_of(*run.verdict_today)) : "");
}

}  // namespace umgate
