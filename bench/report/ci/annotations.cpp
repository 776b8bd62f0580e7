#include "report/ci/annotations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/labels.hpp"
#include "report/text/escape.hpp"
#include "report/text/terminal.hpp"

namespace umgate {
namespace {

// `inert` spells out the line ends, which the runner would otherwise need encoded too.
std::string annotation(bool red, std::string_view title, const std::string& text, bool simulated) {
  const std::string whole = fmt::format("umgate{}: {}", simulated ? " (simulated)" : "", title);
  // The log shows the message alone, so it carries the mark as well.
  return fmt::format("::{} title={}::{}{}\n", red ? "error" : "warning",
                     percent_encoded(inert(whole), "%:,"), simulated ? "SIMULATED: " : "",
                     percent_encoded(inert(text), "%"));
}

std::string cause_of(const JudgedRun& run, const std::string& problem) {
  for (const Cause& cause : run.causes) {
    const auto named = [&](const std::string& id) {
      return problem.find(": " + id + " is ") != std::string::npos;
    };
    if (std::ranges::any_of(cause.ratios, named)) return " Likely cause: " + cause.headline + '.';
  }
  return "";
}

}  // namespace

std::string report_annotations(const Report& report) {
  std::string text;
  for (const auto& name : report.silent) {
    text += annotation(true, name + " sent nothing", silence_of(name).text, false);
  }
  for (std::size_t index = 0; index < report.runs.size(); ++index) {
    const JudgedRun& run = report.runs[index];
    const std::string where = report.kind == Report::Kind::run ? "" : report.labels[index] + ": ";
    for (const auto& [verdict, problem, about] : concerns(run)) {
      if (verdict == Verdict::improved) continue;
      text +=
          annotation(is_red(verdict),
                     fmt::format("{} on {}", name_of(verdict), stated(run.facts, fact::gpu_name)),
                     where + problem + cause_of(run, problem), run.simulated);
    }
  }
  for (const auto& difference : report.differences) {
    text += annotation(false, "peers differ", difference.text,
                       report.runs[difference.machines.front()].simulated);
  }
  return text;
}

}  // namespace umgate
