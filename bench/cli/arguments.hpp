#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "support/files.hpp"

namespace umgate {

/// A command's options and operands. A shared option that the command line lacks comes from its
/// environment variable. Every mistake is an InputError.
class Arguments {
 public:
  Arguments(const Command& command, const std::vector<std::string>& words, fs::path shipped);

  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::string text(const std::string& name, const std::string& absent = "") const;
  /// Every value of a repeated option, each split at any of `separators`.
  [[nodiscard]] std::vector<std::string> list(const std::string& name,
                                              const char* separators = "") const;
  /// Within `least` and `most`.
  [[nodiscard]] double number(const std::string& name, double absent, double least,
                              double most) const;
  [[nodiscard]] std::size_t count(const std::string& name, std::size_t absent, std::size_t least,
                                  std::size_t most) const;
  /// Checked against the command's formats.
  [[nodiscard]] const std::string& format() const { return format_; }
  [[nodiscard]] const fs::path& shipped_thresholds() const { return shipped_; }

  /// The shared options as words for another process, without those in `except`.
  [[nodiscard]] std::vector<std::string> shared_words(const std::vector<std::string>& except) const;

 private:
  std::vector<std::string> operands_;
  std::map<std::string, std::vector<std::string>> values_;
  std::string format_;
  fs::path shipped_;
};

std::string help_text(const Command& command);

}  // namespace umgate
