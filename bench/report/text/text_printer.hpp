#pragma once

// Reports for the terminal. Each starts with the answer, and its last line is the verdict.

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/report.hpp"

namespace umgate {

std::string document_text(Document document, const View& view);

/// Sections alone, with a blank line between them.
std::string sections_text(const std::vector<Section>& sections, const View& view);

std::string run_text(const JudgedRun& run, const View& view);

/// Each run in turn, and then the worst verdict.
std::string runs_text(const std::vector<JudgedRun>& runs, const View& view);

std::string report_text(const Report& report, const View& view);
std::string comparison_text(const Comparison& comparison, const View& view);

/// The attributes, the paradigm, the driver, the link and the threshold files that apply.
std::string info_text(const JudgedRun& run);

/// Each ratio as a CTest measurement, which CDash plots.
std::string ctest_measurements(const JudgedRun& run);

}  // namespace umgate
