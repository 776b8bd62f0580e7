#pragma once

// How a command hands a verdict to its caller: as printed text, and as an exit code.

#include <vector>

#include "cli/common_options.hpp"
#include "report/report.hpp"

namespace umgate {

/// With colour only where the text goes to a terminal.
View view_from(const CommonOptions& options, bool to_file = false);

void print_runs(std::vector<JudgedRun> runs, const TextOrJsonOptions& options);

/// Leaves a run's reports in its folder: the text under `text_name`, summary.md and report.html.
void write_reports(const fs::path& folder, const char* text_name, const JudgedRun& run,
                   const CommonOptions& options);

/// The options of a command that CTest runs as a test.
struct CTestOptions : TextOrJsonOptions {
  bool ctest = false;

  void bind(OptionList& list);
};

/// CTest has only one exit code for a skip. Under CTest, an inconclusive verdict therefore exits as
/// a skip, unless the gate is strict. A run of no scenario at all is a skip too.
int exit_code_for(Verdict verdict, const CTestOptions& options);

}  // namespace umgate
