#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/option_list.hpp"
#include "runner/run_options.hpp"

namespace umgate {

/// What every command takes. Each option is also an environment variable, so that one setting
/// reaches every test of a ctest.
struct CommonOptions : RunOptions {
  Words operands;

  fs::path results = "umgate-results";

  std::vector<fs::path> thresholds;
  bool strict = false;
  Words require;
  /// A row that could miss a loss of this fraction is inconclusive.
  std::optional<double> must_catch;
  std::string gpu;
  bool rejudge = false;

  bool verbose = false;
  bool anonymous = false;

  fs::path shipped_thresholds;

  /// A command with options of its own hides this function with one that binds them.
  void bind(OptionList& /*list*/) {}
};

OptionList common_option_list(CommonOptions& options);

/// Fills in the fields that follow from others, once all options are stored.
void complete(CommonOptions& options);

/// The options of a command that prints either text or JSON.
struct TextOrJsonOptions : CommonOptions {
  bool json = false;

  void bind(OptionList& list) { list.format(json, {{"text", false}, {"json", true}}); }
};

}  // namespace umgate
