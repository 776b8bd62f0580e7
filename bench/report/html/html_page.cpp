#include "report/html/html_page.hpp"

#include <fmt/format.h>

#include <cctype>

#include "report/figures/style.hpp"
#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string file_name_of(const std::string& title) {
  std::string name;
  for (const char c : title.substr(0, 80)) {
    const auto code = static_cast<unsigned char>(c);
    name += std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : '-';
  }
  return name + ".svg";
}

}  // namespace

std::string verdict_html(Verdict verdict) {
  return fmt::format("<span class='bold {}'>{}</span>", class_of(verdict), signed_name(verdict));
}

HtmlPage::HtmlPage(const Document& document)
    : text_(fmt::format("<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
                        "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
                        "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
                        "style-src 'unsafe-inline'\">\n"
                        "<title>umgate: {}{}: {}</title>\n<style>{}{}</style></head>\n<body "
                        "class='umgate'><main>\n",
                        name_of(document.verdict), document.simulated ? " (simulated)" : "",
                        xml(document.about.front()), figure_style, page_style)) {
  if (document.simulated) {
    text_ += fmt::format("<p class='simulated inconclusive'>{}</p>\n", simulated_mark);
  }
  text_ += fmt::format(
      "<header class='{}'><p class='dim'>umgate {}</p><h1>{}</h1><p class='bold'>{}</p><p>{}</p>",
      class_of(document.verdict), document.kind, signed_name(document.verdict), xml(document.scope),
      xml(document.tally));
  for (const auto& words : document.about) text_ += "<p class='dim'>" + xml(words) + "</p>";
  text_ += "</header>\n";
  sections(document.answer);
}

void HtmlPage::heading(const std::string& words) { text_ += "<h2>" + xml(words) + "</h2>\n"; }

void HtmlPage::sections(const std::vector<Section>& all) {
  for (const Section& section : all) {
    if (section.empty()) continue;
    heading(section.heading);
    items(section.items);
    table(section.table);
  }
}

void HtmlPage::items(const std::vector<Item>& all) {
  if (all.empty()) return;
  // One slow link fails dozens of ratios, whose sentences would bury the figures.
  constexpr std::size_t unfolded = 6;
  text_ += "<ul class='items'>";
  for (std::size_t index = 0; index < all.size(); ++index) {
    const Item& item = all[index];
    if (index == unfolded) {
      text_ += fmt::format("</ul><details><summary>{} more</summary><ul class='items'>",
                           all.size() - unfolded);
    }
    text_ += fmt::format(
        "<li>{}<span{}>{}{}</span></li>\n", item.verdict ? verdict_html(*item.verdict) : "",
        item.prominent ? " class='bold'" : "", xml(item.text),
        item.command.empty() ? ""
                             : ": <code class='mono'>" + xml(join(item.command, " ")) + "</code>");
  }
  text_ += all.size() > unfolded ? "</ul></details>\n" : "</ul>\n";
}

void HtmlPage::folded_table(const std::string& summary, const Table& content) {
  if (content.rows.empty()) return;
  text_ += "<details><summary>" + xml(summary) + "</summary>";
  table(content);
  text_ += "</details>\n";
}

void HtmlPage::table(const Table& content) {
  if (content.rows.empty()) return;
  std::vector<const char*> styles;
  text_ += "<div class='sheet'><table><thead><tr>";
  for (const std::string_view name : content.headings) {
    const bool right = name.starts_with('>');
    styles.push_back(right ? " class='right'" : "");
    text_ += fmt::format("<th{}>{}</th>", styles.back(), xml(name.substr(right ? 1 : 0)));
  }
  if (content.rows.front().verdict) text_ += "<th>verdict</th>";
  text_ += "</tr></thead><tbody>\n";
  for (const auto& [cells, verdict] : content.rows) {
    text_ += "<tr>";
    for (std::size_t column = 0; column < cells.size(); ++column) {
      text_ += fmt::format("<td{}>{}</td>", styles.at(column), xml(cells[column]));
    }
    text_ += verdict ? "<td>" + verdict_html(*verdict) + "</td></tr>\n" : "</tr>\n";
  }
  text_ += "</tbody></table></div>\n";
}

void HtmlPage::figure(const Figure& drawing, std::string_view caption) {
  // A second copy in the link costs bytes, and spares the page a script.
  text_ += fmt::format(
      "<figure>{}<figcaption><span>{}</span><a download='{}' "
      "href=\"data:image/svg+xml;charset=utf-8,{}\">Save as SVG</a></figcaption></figure>\n",
      drawing.embedded(), xml(caption), file_name_of(drawing.title()),
      percent_encoded(drawing.standalone(), "%#\"<>&\n"));
}

}  // namespace umgate
