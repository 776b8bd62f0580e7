#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/option_list.hpp"
#include "measure/settings.hpp"

namespace umgate {

/// What every command takes. Each option is also an environment variable, so that one setting
/// reaches every test of a ctest. Times are in seconds.
struct CommonOptions {
  Words operands;

  /// How to measure. Its `size` is the first of `sizes`, and its `strict` is the one below.
  Settings settings;
  /// Never empty once the command line is parsed.
  std::vector<std::size_t> sizes;
  double timeout = 300;
  double patience = 180;
  fs::path results = "umgate-results";

  std::vector<fs::path> thresholds;
  bool strict = false;
  Words require;
  std::string gpu;
  std::string machine;
  bool rejudge = false;

  bool verbose = false;
  bool anonymous = false;

  fs::path shipped_thresholds;
  /// The words that gave these options on the command line, to pass on to a measuring process.
  Words as_given;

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
