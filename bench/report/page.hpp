#pragma once

// The parts that text, Markdown and HTML share, so that each section is written once.

#include <optional>
#include <string>
#include <vector>

#include "judge/judged_run.hpp"

namespace umgate {

struct Table {
  struct Row {
    std::vector<std::string> cells;
    /// A last column, which every row of a table has or none does.
    std::optional<Verdict> verdict = {};
  };
  /// A heading that starts with '>' marks a column that is aligned to the right.
  std::vector<std::string> headings;
  std::vector<Row> rows = {};
};

/// Takes plain text and escapes it. An empty list or table leaves nothing on the page.
class Page {
 public:
  virtual ~Page() = default;
  virtual void heading(const std::string& words) = 0;
  virtual void paragraph(const std::string& words) = 0;
  virtual void list(const std::vector<std::string>& items) = 0;
  virtual void problems(const std::vector<Problem>& items) = 0;
  virtual void causes(const std::vector<Cause>& items) = 0;
  virtual void table(Table content) = 0;
};

}  // namespace umgate
