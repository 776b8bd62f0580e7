#pragma once

#include <string>
#include <vector>

#include "judge/judge.hpp"
#include "runner/run_options.hpp"

namespace umgate {

/// The scenarios that these names of scenarios and labels select. No names select all of them.
std::vector<const Declaration*> select_scenarios(const Words& names);

/// Starts measuring processes until the judge has settled every verdict, and records the results.
class Runner {
 public:
  /// `options` and `judge` must outlive the runner. Throws InputError for a threshold that names no
  /// ratio, before anything is measured or written. `child_words` go to every measuring process.
  Runner(const RunOptions& options, const Judge& judge, Words child_words = {});

  /// Makes one attempt at every scenario and size, and records it in `folder`. What other tests of
  /// a ctest have left there counts: the inspection, the time-outs and the patience that they
  /// spent. `progress` leads the progress line.
  [[nodiscard]] Run run(const std::vector<const Declaration*>& scenarios, const fs::path& folder,
                        const std::string& progress = "") const;

  /// Looks at the machine, and records nothing.
  [[nodiscard]] Inspection inspect() const;

  /// Looks at the machine, and records that as the start of a ctest's run of `suite`. The run is
  /// unfinished until `finish_ctest_run`.
  Inspection begin_ctest_run(const fs::path& folder, Words suite) const;

 private:
  class RunInProgress;

  void begin(OwnResult& result, const fs::path& folder, const std::string& stem) const;
  void fill_in(Inspection& inspection) const;

  const RunOptions* options_;
  const Judge* judge_;
  Words child_words_;
};

}  // namespace umgate
