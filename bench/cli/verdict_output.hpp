#pragma once

// How a command hands a verdict to its caller: as printed text, and as an exit code.

#include <vector>

#include "cli/common_options.hpp"
#include "judge/judged_run.hpp"

namespace umgate {

void print_runs(const std::vector<JudgedRun>& runs, const TextOrJsonOptions& options);

/// The options of a command that CTest runs as a test.
struct CTestOptions : TextOrJsonOptions {
  bool ctest = false;

  void bind(OptionList& list);
};

/// CTest has only one exit code for a skip. Under CTest, an inconclusive verdict therefore exits as
/// a skip, unless the gate is strict. A run of no scenario at all is a skip too.
int exit_code_for(Verdict verdict, const CTestOptions& options);

}  // namespace umgate
