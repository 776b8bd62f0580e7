#include <fmt/format.h>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "report/ci/json_printer.hpp"
#include "report/labels.hpp"
#include "report/text/terminal.hpp"
#include "runner/runner.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

// The machine whose bounds are shown. It is this one, unless --gpu names another or the threshold
// files apply to any GPU.
Inspection subject(const TextOrJsonOptions& options, const Judge& judge) {
  if (!options.gpu.empty() || judge.needs_no_gpu()) return {};
  Inspection info = Runner(options, judge).inspect();
  if (info.status == Status::no_gpu) throw InputError(info.reason + "; give --gpu NAME");
  if (info.status != Status::complete) throw Error(info.reason);
  return info;
}

std::string bounds_text(const Bounds& bounds) {
  TextTable table({"ratio", "bounds", "size", "basis", "file", "source"});
  const auto place = [](const auto& entry) {
    return fmt::format("{}:{}", entry.file.filename().string(), entry.line);
  };
  const auto add = [&](const Bound& bound) {
    table.add({bound.id, range_text(bound), size_text(bound.size), basis_text(bound), place(bound),
               source_of(bound)});
  };
  for (const Bound* bound : bounds.listed()) {
    add(*bound);
    if (const auto first = first_bound(*bound)) add(*first);
  }
  for (const auto& file : bounds.files) {
    for (const BenchmarkRule& rule : file->benchmarks) {
      const std::string margin =
          rule.tolerance ? fmt::format("within {:g}%", 100 * *rule.tolerance) : "gated";
      table.add({rule.pattern, rule.gate.value_or(true) ? margin : "none", "-", "stated",
                 place(rule), "for compare"});
    }
  }
  std::string text = table.text() + "\nthreshold files, the nearest first\n";
  for (const auto& file : bounds.files) text += "  " + inert(file->path.string()) + '\n';
  return text;
}

int execute_thresholds(const TextOrJsonOptions& options) {
  const Judge judge = judge_from(options);
  judge.check_ratios();
  const Inspection machine = subject(options, judge);
  const Bounds bounds = judge.bounds_for(machine.facts, machine.simulated);
  if (options.json) {
    print(bounds_json(bounds));
  } else {
    print((machine.simulated ? std::string(simulated_mark) + '\n' : "") + bounds_text(bounds));
  }
  return 0;
}

}  // namespace

Command thresholds_command() {
  return make_command(
      {"thresholds", "Show the bounds that apply to a GPU, each with its file and basis", "",
       "umgate thresholds --gpu \"Tesla T4\""},
      execute_thresholds);
}

}  // namespace umgate
