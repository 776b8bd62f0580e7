#pragma once

// Plain text for terminals and logs.

#include <string>
#include <string_view>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

/// `text` as one inert line. Control characters and invalid UTF-8 are spelled out, and nothing is
/// left that a CI runner or CTest would take for a command.
std::string inert(std::string_view text);

/// `text` cut to about `length` bytes, between two characters and with an ellipsis.
std::string clipped(std::string_view text, std::size_t length);

/// Breaks escaped text at spaces into lines of at most `columns`, and indents all but the first.
/// No line is made to start with a sign that Markdown or a CI runner would act on. A word that is
/// too long for a line is broken only if `break_words` is set.
std::vector<std::string> wrapped(std::string_view text, std::size_t columns, std::size_t indent,
                                 bool break_words);

/// The verdict's name, in its colour if `colour` is set.
std::string painted(Verdict verdict, bool colour);

/// Aligned columns. Cells are made inert.
class TextTable {
 public:
  /// A heading that starts with '>' marks a column that is aligned to the right.
  explicit TextTable(std::vector<std::string> headings);

  /// `last` follows the cells as it is, so that it may hold colour.
  void add(std::vector<std::string> cells, std::string last = "");

  [[nodiscard]] bool empty() const { return rows_.size() == 1; }
  [[nodiscard]] std::string text() const;

 private:
  struct Row {
    std::vector<std::string> cells;
    std::string last;
  };
  std::vector<bool> right_;
  std::vector<Row> rows_;
};

}  // namespace umgate
