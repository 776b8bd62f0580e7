#pragma once

// What a report says, before it is laid out as terminal text, Markdown or HTML. All its text is
// plain and may come from users, so each printer escapes it.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "judge/verdict.hpp"

namespace umgate {

/// The screen that an answer must fit.
inline constexpr std::size_t screen_lines = 40;
inline constexpr std::size_t screen_columns = 120;

struct Table {
  struct Row {
    std::vector<std::string> cells;
    /// Goes in a last column, which a table has if its first row has a verdict.
    std::optional<Verdict> verdict = {};
  };
  /// A heading that starts with '>' marks a column that is aligned to the right.
  std::vector<std::string> headings;
  std::vector<Row> rows = {};
};

/// One entry of a list.
struct Item {
  std::string text;
  /// Shown before the text.
  std::optional<Verdict> verdict = {};
  /// Shown after it, to be copied into a shell. A line may break between its pieces, which
  /// `shell_word` has made safe for every format.
  std::vector<std::string> command = {};
  /// Whether it is a conclusion, which stands out where the format allows.
  bool prominent = false;
};

struct Section {
  /// A terminal shows it only above a table, since items say for themselves what they are.
  std::string heading;
  std::vector<Item> items = {};
  Table table = {};
  /// Its share of the screen where not all items fit. With 0, none of its items is ever cut.
  std::size_t share = 1;

  [[nodiscard]] bool empty() const { return items.empty() && table.rows.empty(); }
};

struct Document {
  /// What it is about, in a word: "run", "fleet", "comparison".
  std::string kind;
  Verdict verdict = Verdict::not_measured;
  bool simulated = false;
  /// What the verdict covers. It always stands beside the verdict.
  std::string scope = {};
  /// How many things got each verdict.
  std::string tally = {};
  /// What went wrong, why, and what to do about it. It comes first.
  std::vector<Section> answer = {};
  /// What was judged. The first line is the subject.
  std::vector<std::string> about = {};
  std::vector<Section> details = {};
  /// Whether items are to be left out until it fits the screen.
  bool one_screen = false;
};

/// The document as `print` lays it out. For `one_screen`, the last items of the longest sections
/// are left out until it has no more than `screen_lines`, and each such section says how many.
std::string fitted(Document document, const std::function<std::string(const Document&)>& print);

}  // namespace umgate
