#pragma once

#include "report/figures/svg.hpp"
#include "report/page.hpp"

namespace umgate {

/// One file that loads nothing and runs no script.
class HtmlPage : public Page {
 public:
  /// Of the lines under the verdict, the first is the subject.
  HtmlPage(std::string_view kind, Verdict verdict, const std::vector<std::string>& about,
           bool simulated);

  void heading(const std::string& words) override;
  void paragraph(const std::string& words) override;
  void list(const std::vector<std::string>& items) override;
  void problems(const std::vector<Problem>& items) override;
  void causes(const std::vector<Cause>& items) override;
  void table(Table content) override;

  /// With a link that saves it.
  void figure(const Figure& drawing, std::string_view caption = "");
  /// `html` is escaped already.
  void markup(std::string_view html) { text_ += html; }

  [[nodiscard]] std::string text() const { return text_ + "</main></body></html>\n"; }

 private:
  std::string text_;
};

std::string verdict_html(Verdict verdict);

}  // namespace umgate
