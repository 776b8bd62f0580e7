#include "report/text/text_printer.hpp"

#include <fmt/format.h>

#include <utility>

#include "report/labels.hpp"
#include "report/sections.hpp"
#include "report/text/terminal.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

std::string line(const std::string& text) { return inert(text) + '\n'; }

std::string heading(const JudgedRun& run) {
  std::string text = run.simulated ? line(simulated_mark) : "";
  text += line(machine_text(run.facts));
  std::vector<std::string> flags;
  for (const auto& [name, value] : attributes(run.facts))
    flags.push_back(fmt::format("{} {}", name, value));
  if (!flags.empty()) {
    text += line(join(flags)) + line("paradigm: " + value_of(run.facts, fact::paradigm));
  }
  if (run.calibrated_driver) text += line(drivers_text(run));
  return text;
}

std::string conclusions(const std::vector<std::string>& notes, const std::vector<Problem>& findings,
                        const std::vector<Cause>& causes, bool colour) {
  std::string text = notes.empty() ? "" : "\n";
  for (const auto& note : notes) text += line(note);
  if (!findings.empty()) text += '\n';
  for (const auto& finding : findings) {
    text += painted(finding.verdict, colour) + ": " + line(finding.text);
  }
  if (!causes.empty()) text += '\n';
  for (const auto& cause : causes) text += line(cause_text(cause));
  return text;
}

std::string verdict_line(Verdict verdict, const std::string& detail, bool simulated, bool colour) {
  return fmt::format("\nverdict: {} ({}{})\n", painted(verdict, colour), detail,
                     simulated ? "; simulated" : "");
}

class TextPage : public Page {
 public:
  explicit TextPage(bool colour) : colour_(colour) {}

  void heading(const std::string& words) override { text += '\n' + line(words); }
  void paragraph(const std::string& words) override { text += line(words); }
  void list(const std::vector<std::string>& items) override {
    for (const auto& item : items) text += line(item);
  }
  void problems(const std::vector<Problem>& items) override {
    for (const auto& item : items) text += painted(item.verdict, colour_) + ": " + line(item.text);
  }
  void causes(const std::vector<Cause>& items) override {
    for (const auto& item : items) text += line(cause_text(item));
  }
  void table(Table content) override {
    if (content.rows.empty()) return;
    if (content.rows.front().verdict) content.headings.emplace_back("verdict");
    TextTable aligned(std::move(content.headings));
    for (auto& row : content.rows) {
      aligned.add(std::move(row.cells), row.verdict ? painted(*row.verdict, colour_) : "");
    }
    text += aligned.text();
  }

  std::string text;

 private:
  bool colour_;
};

// After a blank line, or nothing if it has no rows.
std::string table_text(Table table, bool colour) {
  TextPage page(colour);
  page.table(std::move(table));
  return page.text.empty() ? "" : '\n' + page.text;
}

}  // namespace

std::string report_text(const Report& report, bool colour) {
  if (report.kind == Report::Kind::run) return run_text(report.runs.front(), colour);
  TextPage page(colour);
  if (report.simulated) page.paragraph(simulated_mark);
  page.paragraph(subject_text(report));
  (report.kind == Report::Kind::fleet ? write_fleet : write_history)(page, report);
  write_problems(page, report);
  return page.text + verdict_line(report.verdict, tally_text(report), report.simulated, colour);
}

std::string run_text(const JudgedRun& run, bool colour) {
  return heading(run) + line("results: " + run.path.string()) +
         table_text(ratio_table(run), colour) +
         table_text(change_table(run.changes, "calibrated"), colour) +
         conclusions(remarks(run), problems(run), run.causes, colour) +
         verdict_line(run.verdict, tally_text(run), run.simulated, colour);
}

std::string runs_text(const std::vector<JudgedRun>& runs, bool colour) {
  if (runs.size() == 1) return run_text(runs.front(), colour);
  std::string text;
  for (const auto& run : runs) text += run_text(run, colour) + '\n';
  return text + fmt::format("verdict: {} (the worst of {})\n", painted(worst(runs), colour),
                            counted(runs.size(), "run"));
}

std::string comparison_text(const Comparison& comparison, bool colour) {
  std::string text = comparison.simulated ? line(simulated_mark) : "";
  text += line(fmt::format("before: {} ({})", machine_text(comparison.before.facts),
                           counted(comparison.runs_before, "run")));
  text += line(fmt::format("after:  {} ({})", machine_text(comparison.after.facts),
                           counted(comparison.runs_after, "run")));
  TextTable table({"ratio, arm", ">before", "99% interval", ">after", "99% interval", ">change",
                   ">margin", "verdict"});
  const auto time_interval = [](const Estimate& time) {
    return time.interval ? time_text(time.interval->low) + " to " + time_text(time.interval->high)
                         : "-";
  };
  for (const auto& pair : comparison.ratios) {
    const auto& [scenario, size, before, after, margin, machine] = pair;
    table.add({title_of(pair), number_text(before.estimate.value), interval_text(before.estimate),
               number_text(after.estimate.value), interval_text(after.estimate),
               change_text(before.estimate.value, after.estimate.value), margin_text(margin)},
              painted(after.verdict, colour));
    for (const auto arm : {&JudgedRatio::numerator, &JudgedRatio::denominator}) {
      const Estimate& then = (before.*arm).seconds;
      const Estimate& now = (after.*arm).seconds;
      table.add({"  " + (after.*arm).name, time_text(then.value), time_interval(then),
                 time_text(now.value), time_interval(now), change_text(then.value, now.value)});
    }
  }
  return text + '\n' + table.text() +
         table_text(change_table(comparison.changes, "before"), colour) +
         conclusions(comparison.notes, problems(comparison), comparison.causes, colour) +
         verdict_line(comparison.verdict, counted(comparison.ratios.size(), "ratio") + " compared",
                      comparison.simulated, colour);
}

std::string info_text(const JudgedRun& run) {
  std::string text = run.simulated ? line(simulated_mark) : "";
  text += line(machine_text(run.facts));
  TextTable flags({"attribute", "value"});
  for (const auto& [name, value] : attributes(run.facts)) flags.add({name, value});
  if (flags.empty()) return text;
  flags.add({"paradigm", value_of(run.facts, fact::paradigm)});
  TextTable rest({"environment", "value"});
  for (const auto& [key, value] : run.facts) {
    // The module's dozens of parameters are left to --format json; no load was put on the link.
    if (key.starts_with("attribute.") || key.starts_with("uvm.")) continue;
    if (key != fact::paradigm && key != fact::link_loaded) rest.add({key, value});
  }
  text += '\n' + flags.text() + '\n' + rest.text() +
          table_text(change_table(run.changes, "calibrated"), false);
  text += "\nthreshold files, the nearest first\n";
  for (const auto& file : run.threshold_files()) text += line("  " + file.string());
  return text;
}

std::string ctest_measurements(const JudgedRun& run) {
  std::string text;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      if (!ratio.measured()) continue;
      // A declared ratio's name holds nothing that XML would need escaped.
      text += fmt::format(
          "<CTestMeasurement type=\"numeric/double\" name=\"{}{}\">{:.6g}</CTestMeasurement>\n",
          run.simulated ? "simulated " : "", title_of(scenario, ratio), ratio.estimate.value);
    }
  }
  return text;
}

}  // namespace umgate
