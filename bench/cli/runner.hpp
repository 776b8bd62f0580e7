#pragma once

#include <string>
#include <vector>

#include "cli/common_options.hpp"
#include "judge/judge.hpp"

namespace umgate {

/// The scenarios that these names of scenarios and labels select; all of them for none.
std::vector<const Declaration*> select_scenarios(const std::vector<std::string>& names);

/// Makes attempts: starts measuring processes until each verdict is settled, and records them.
class Runner {
 public:
  /// Throws InputError for a bad option, before anything is measured or written. `child_words` go
  /// to every measuring process.
  Runner(const CommonOptions& options, const Judge& judge,
         std::vector<std::string> child_words = {});

  /// Every scenario at every size, recorded in `folder`. `progress` leads the progress line.
  [[nodiscard]] Run run(const std::vector<const Declaration*>& scenarios, const fs::path& folder,
                        const std::string& progress = "") const;

  /// The environment. It is recorded, with the names in `suite`, unless `folder` is empty.
  [[nodiscard]] Run inspect(const fs::path& folder, std::vector<std::string> suite = {}) const;

 private:
  void begin(OwnResult& result, const fs::path& folder, const std::string& stem) const;
  void add_process(Attempt& attempt) const;

  const Judge* judge_;
  std::vector<std::string> child_words_;
  std::vector<std::size_t> sizes_;
  std::string machine_;
  double timeout_;
  bool oversubscribes_;
};

}  // namespace umgate
