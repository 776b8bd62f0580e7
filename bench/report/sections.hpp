#pragma once

// The sections of a report that are words and tables.

#include "judge/comparison.hpp"
#include "report/page.hpp"
#include "report/report.hpp"

namespace umgate {

/// Each measured ratio with its bound and both times, and each check of data that passed.
Table ratio_table(const JudgedRun& run);

/// `before` heads the column of the earlier values.
Table change_table(const std::vector<FactChange>& changes, const char* before);

/// What went wrong, and its likely causes. Of a long history, only the latest.
void write_problems(Page& page, const Report& report);
void write_problems(Page& page, const Comparison& comparison);

/// Skips, notes, and how the environment differs from the calibration's.
void write_remarks(Page& page, const JudgedRun& run);
void write_remarks(Page& page, const Comparison& comparison);

/// The machines, and those that differ from their peers.
void write_fleet(Page& page, const Report& report);

/// The drivers, the latest runs, and each ratio by driver.
void write_history(Page& page, const Report& report);

/// The subject, and for one machine its calibration, paradigm, date and folder.
std::vector<std::string> about_lines(const Report& report);

/// "before: Tesla T4, driver 580.65 (3 runs)", and the same for after.
std::vector<std::string> sides_of(const Comparison& comparison);

}  // namespace umgate
