#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/calibration_file.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "judge/calibration.hpp"
#include "judge/calibration_update.hpp"
#include "report/text/terminal.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

struct AcceptOptions : CommonOptions {
  fs::path output;
  std::string reason;
  std::optional<std::string> until;

  void bind(OptionList& list) {
    list.text("output", "FILE", output, "the machine's calibration; it is made if there is none");
    list.text("reason", "TEXT", reason, "why; every later verdict shows it");
    list.text("until", "DATE", until, "the last day on which it holds, such as 2027-01-31");
  }
};

Consent consent_from(const AcceptOptions& options, const std::string& now) {
  if (options.reason.find_first_not_of(" \t\n") == std::string::npos) {
    throw InputError("give --reason TEXT, which every later verdict shows");
  }
  if (options.until && !is_day(*options.until)) {
    throw InputError("--until: '" + *options.until + "' is not a day, such as 2027-01-31");
  }
  Consent consent{options.reason, options.until.value_or("")};
  if (!consent.holds_on(now)) warn("warning: --until has passed, so new runs will still fail");
  return consent;
}

JudgedRun judge_with(const std::optional<ThresholdFile>& calibration,
                     const AcceptOptions& options) {
  Thresholds thresholds = thresholds_from(options);
  if (calibration) thresholds.add(*calibration);
  const fs::path result = options.operands.front();
  auto runs = judge_stored({catalog(), std::move(thresholds), policy_from(options)}, {result});
  if (runs.size() != 1) {
    throw InputError(fmt::format("{}: holds {}; name one, such as {}", result.string(),
                                 counted(runs.size(), "run"), (result / "latest").string()));
  }
  return std::move(runs.front());
}

// A new file holds for the size at which the first of `names` was measured.
std::size_t size_of(const JudgedRun& run, const Words& names, std::size_t otherwise) {
  for (const auto& scenario : run.scenarios) {
    const auto named = [&](auto& ratio) { return std::ranges::count(names, ratio.id) > 0; };
    if (scenario.sized && std::ranges::any_of(scenario.ratios, named)) return scenario.size;
  }
  return otherwise;
}

std::string accepted_text(const ThresholdFile& file, const Words& names) {
  TextTable table({"accepted", "from now on"});
  for (const auto& name : names) {
    // Each was added at the end, after any earlier acceptance of the same name.
    const Bound& bound =
        *std::ranges::find(file.bounds.rbegin(), file.bounds.rend(), name, &Bound::id);
    table.add({name, bound.is<Waiver>() ? "may be absent" : range_text(bound)});
  }
  return table.text();
}

int execute_accept(const AcceptOptions& options) {
  if (options.operands.empty()) throw InputError("name the run, such as umgate-results/latest");
  const std::string now = timestamp();
  const Consent consent = consent_from(options, now);
  prepare_calibration_path(options.output);
  std::optional<ThresholdFile> old;
  if (fs::exists(options.output)) old = read_threshold_file(options.output);
  if (old && !old->calibration) {
    throw InputError(options.output.string() + ": is no calibration; name one, or a new file");
  }
  const JudgedRun run = judge_with(old, options);
  refuse_simulated(run);
  Words names(options.operands.begin() + 1, options.operands.end());
  if (names.empty()) names = failures_of(run);
  if (names.empty()) {
    throw InputError(fmt::format("{}: no ratio failed, so there is nothing to accept (verdict: {})",
                                 run.path.string(), name_of(run.verdict)));
  }

  ThresholdFile file = empty_calibration(run, now);
  file.path = options.output;
  file.size = old ? old->size : size_of(run, names, options.sizes.front());
  if (const auto why = old ? why_unrelated(*old, file) : ""; !why.empty()) {
    throw InputError(fmt::format("{}: {}, unlike {}", file.path.string(), why, run.path.string()));
  }
  file = accept(old.value_or(file), run, names, consent, now);
  const Verdict after = judge_with(file, options).verdict;
  const std::string advice = write_calibration(file, options);
  print(fmt::format("{}\nwrote {}; with it the verdict on that run is: {}\n{}",
                    accepted_text(file, names), inert(file.path.string()), name_of(after), advice));
  return 0;
}

}  // namespace

Command accept_command() {
  return make_command({"accept", "Make what failed in a run, or the ratios named, the new normal",
                       "RESULT [RATIO...]",
                       "umgate accept umgate-results/latest --output thresholds/runner-7.toml "
                       "--reason \"IOMMU on\""},
                      execute_accept);
}

}  // namespace umgate
