#include "publish/recheck_document.hpp"

#include <fmt/format.h>

#include "report/labels.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"

namespace umgate {

Document recheck_document(const Recheck& result, const Published& published, const JudgedRun& run,
                          const View& view) {
  Table table{{"ratio", ">published", ">now", "99% interval", ">change"}};
  std::vector<Verdict> verdicts;
  for (const auto& [id, was, now, verdict] : result.ratios) {
    verdicts.push_back(verdict);
    table.rows.push_back(
        {{id, number_text(was), now ? number_text(now->value) : "-",
          now ? interval_text(*now) : "-", now ? change_text(was, now->value) : "-"},
         verdict});
  }
  Document document{
      "check", result.verdict, run.simulated,
      fmt::format("{}; the tolerance is {:g}%", counted(published.ratios.size(), "published ratio"),
                  100 * published.tolerance),
      verdicts.empty() ? "no ratio was compared" : "ratios: " + tally_text(verdicts)};
  document.answer = {problem_section(result.problems)};
  document.about = {machine_text(run.facts)};
  Section notes{"Notes"};
  for (const auto& note : result.notes) notes.items.push_back({"note: " + note});
  document.details = {{"Ratios", {}, std::move(table)}, terms_section(run.coverage, view), notes};
  return document;
}

}  // namespace umgate
