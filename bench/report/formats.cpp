#include "report/formats.hpp"

#include "report/ci/annotations.hpp"
#include "report/ci/comparison_checks.hpp"
#include "report/ci/csv.hpp"
#include "report/ci/json_printer.hpp"
#include "report/ci/junit.hpp"
#include "report/ci/prometheus.hpp"
#include "report/figures/bars.hpp"
#include "report/html/html_printer.hpp"
#include "report/text/bug_page.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/text_printer.hpp"

namespace umgate {

std::vector<std::pair<std::string, ReportPrinter>> report_formats() {
  return {
      {"text", report_text},
      {"markdown", report_markdown},
      {"html", report_html},
      {"svg", report_svg},
      {"json", report_json},
      {"junit", report_junit},
      {"annotations", report_annotations},
      {"benchmark-action", benchmark_action_json},
      {"prometheus", report_prometheus},
      {"csv", report_csv},
      {"bug", report_bug},
  };
}

std::vector<std::pair<std::string, ComparisonPrinter>> comparison_formats() {
  return {
      {"text", comparison_text},   {"markdown", comparison_markdown},
      {"html", comparison_html},   {"json", comparison_json},
      {"junit", comparison_junit}, {"annotations", comparison_annotations},
      {"bug", comparison_bug},
  };
}

}  // namespace umgate
