#pragma once

// To add a command, write a file that defines `Command <name>_command()` with make_command, and add
// its name to command_list.inc.

#include <functional>
#include <string>

#include "cli/common_options.hpp"

namespace umgate {

/// What the help says of a command.
struct Usage {
  std::string name;
  /// Empty for an internal command, which the help leaves out.
  std::string summary;
  /// Empty if the command takes none.
  std::string operands;
  std::string example;
};

struct Command {
  Usage usage;
  /// Takes the names of the shared options to list.
  std::function<std::string(const Words&)> help;
  /// Takes the words after the command's name and the folder of shipped thresholds. Returns the
  /// exit code.
  std::function<int(const Words&, const fs::path&)> run;
};

/// Stores `words` in the fields that `own` binds, and in `common`. An option that the words lack
/// may come from its environment variable. Every mistake is an InputError.
void parse_command_line(const Usage& usage, const OptionList& own, const Words& words,
                        CommonOptions& common);

std::string help_text(const Usage& usage, const OptionList& own, const Words& shared_names);

/// `Options` derives from CommonOptions. It holds the command's own options as fields with their
/// defaults, and binds them in `void bind(OptionList&)`.
template <typename Options>
Command make_command(const Usage& usage, int (*execute)(const Options&)) {
  const auto help = [usage](const Words& shared_names) {
    Options options;
    OptionList own;
    options.bind(own);
    return help_text(usage, own, shared_names);
  };
  const auto run = [usage, execute](const Words& words, const fs::path& shipped_thresholds) {
    Options options;
    OptionList own;
    options.bind(own);
    options.shipped_thresholds = shipped_thresholds;
    parse_command_line(usage, own, words, options);
    return execute(options);
  };
  return {usage, help, run};
}

}  // namespace umgate
