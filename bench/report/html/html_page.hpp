#pragma once

#include <string>
#include <vector>

#include "report/document.hpp"
#include "report/figures/svg.hpp"

namespace umgate {

/// One file that loads nothing and runs no script.
class HtmlPage {
 public:
  /// Starts the page with the document's verdict, its subject and its answer.
  explicit HtmlPage(const Document& document);

  void heading(const std::string& words);
  void sections(const std::vector<Section>& all);
  /// A table that the reader opens by its summary.
  void folded_table(const std::string& summary, const Table& content);
  /// With a link that saves it.
  void figure(const Figure& drawing, std::string_view caption = "");
  /// `html` is escaped already.
  void markup(std::string_view html) { text_ += html; }

  [[nodiscard]] std::string text() const { return text_ + "</main></body></html>\n"; }

 private:
  void items(const std::vector<Item>& all);
  void table(const Table& content);

  std::string text_;
};

std::string verdict_html(Verdict verdict);

}  // namespace umgate
