#pragma once

// Composes documents from what the judge concluded. Each section is written once, for all formats.

#include "report/document.hpp"
#include "report/report.hpp"

namespace umgate {

Document document_of(const Report& report, const View& view);
Document document_of(const JudgedRun& run, const View& view);
Document document_of(const Comparison& comparison, const View& view);
Document history_document(const Report& report, const View& view);
Document fleet_document(const Report& report, const View& view);

/// A line for each step or drift, each replaced card, and each link that is too noisy to date.
Section level_change_section(const Report& report, const View& view);

/// A ratio a row, and a period a column. The rows are the `most` that moved most.
Section trend_section(std::string heading, const Trend& trend, std::size_t most);

/// A section of plain lines.
Section list_section(std::string heading, const std::vector<std::string>& lines);

Section problem_section(const std::vector<Problem>& problems);
Section cause_section(const std::vector<Cause>& causes);

Section terms_section(const Coverage& coverage, const View& view);

/// How the environment differs, with the driver and the toolkit first.
Section change_section(std::vector<FactChange> changes);

/// Each measured ratio with its bound, and each check of data that passed.
Table ratio_table(const JudgedRun& run, const View& view);

/// Each arm beside itself on the other side of --against. It is empty for any other run.
Section paired_section(const JudgedRun& run);

/// Each ratio before and after. With `verbose`, each is followed by its two arms.
Table compared_ratio_table(const Comparison& comparison, const View& view);

/// "12 of 14", so that a run that judged little does not look like one that judged everything.
std::string passed_text(const JudgedRun& run);

/// "b differs from its peers with a Tesla T4: ...".
std::string difference_text(const Report& report, const Difference& difference);

/// "Tesla T4: all 3 nodes on 590.44 fault 25% slower; the 12 on 580.65 are unchanged."
std::string rollout_text(const Report& report, const Rollout& rollout);

}  // namespace umgate
