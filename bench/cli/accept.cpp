#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include <umgate/error.hpp>

#include "cli/calibration_file.hpp"
#include "cli/calibration_runs.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/stored_runs.hpp"
#include "judge/calibration.hpp"
#include "judge/calibration_update.hpp"
#include "report/text/terminal.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"
#include "support/spelling.hpp"
#include "support/toml_table.hpp"
#include "support/toml_writer.hpp"

namespace umgate {
namespace {

struct AcceptOptions : CommonOptions {
  fs::path output;
  std::string reason;
  std::optional<std::string> until;
  bool withdraw = false;

  void bind(OptionList& list) {
    list.text("output", "FILE|DIR", output,
              "the calibration, or a folder with one for each GPU; it is made if there is none");
    list.text("reason", "TEXT", reason, "why; every later verdict shows it");
    list.text("until", "DATE", until, "the last day on which it holds, such as 2027-01-31");
    list.flag("withdraw", withdraw,
              "take back all acceptances, or those of the ratios and the --reason given");
  }
};

// Writing the file would refuse such a reason too, but could not say which option is at fault.
void check_storable(const std::string& reason) {
  constexpr std::size_t longest = 2000;
  if (reason.size() > longest)
    throw InputError(fmt::format("--reason: is longer than {} bytes", longest));
  try {
    TomlWriter toml;
    toml.value("reason", reason);
    TomlTable::parse(toml.text(), "");
  } catch (const InputError&) {
    throw InputError("--reason: is not plain text in UTF-8");
  }
}

Consent consent_from(const AcceptOptions& options, const std::string& now) {
  if (options.reason.find_first_not_of(" \t\n") == std::string::npos) {
    throw InputError("give --reason TEXT, which every later verdict shows");
  }
  check_storable(options.reason);
  if (options.until && !is_day(*options.until)) {
    throw InputError("--until: '" + *options.until + "' is not a day, such as 2027-01-31");
  }
  Consent consent{options.reason, options.until.value_or("")};
  if (!consent.holds_on(now)) warn("warning: --until has passed, so new runs will still fail");
  return consent;
}

// The scenario in which the run measured the ratio, or null.
const JudgedScenario* scenario_with(const JudgedRun& run, const std::string& name) {
  const auto found = std::ranges::find_if(run.scenarios, [&](const JudgedScenario& scenario) {
    return std::ranges::count(scenario.ratios, name, &JudgedRatio::id) > 0;
  });
  return found == run.scenarios.end() ? nullptr : &*found;
}

// It grows as either arm slows.
double time_taken(const JudgedRun& run, const std::string& name) {
  const JudgedScenario* scenario = scenario_with(run, name);
  if (scenario == nullptr) return 0;
  const JudgedRatio& ratio = *std::ranges::find(scenario->ratios, name, &JudgedRatio::id);
  return ratio.numerator.seconds.value * ratio.denominator.seconds.value;
}

void refuse_foreign(const ThresholdFile& file, const JudgedRun& run) {
  ThresholdFile own = empty_calibration(run, "");
  own.size = file.size;
  if (const auto why = why_unrelated(file, own); !why.empty()) {
    throw InputError(fmt::format("{}: {}, unlike {}; name another file, or a folder",
                                 file.path.string(), why, run.path.string()));
  }
}

// The run whose level each name is to have.
using AcceptedRuns = std::map<std::string, const JudgedRun*>;

// Of one run, any ratio may be named. Of several, a name only chooses among their failures. Where
// runs share a file, the slowest sets the level, so that all of them pass.
std::map<fs::path, AcceptedRuns> levels_by_file(const std::vector<JudgedRun>& runs,
                                                const Words& names, const CalibrationFiles& files) {
  std::map<fs::path, AcceptedRuns> by_file;
  Words failed;
  for (const JudgedRun& run : runs) {
    refuse_simulated(run);
    for (const auto& name : runs.size() == 1 && !names.empty() ? names : failures_of(run)) {
      add_once(failed, name);
      if (!names.empty() && std::ranges::count(names, name) == 0) continue;
      const fs::path path = files.path_judging(run);
      if (const auto file = files.at(path)) refuse_foreign(*file, run);
      const JudgedRun*& slowest = by_file[path].try_emplace(name, &run).first->second;
      if (time_taken(run, name) > time_taken(*slowest, name)) slowest = &run;
    }
  }
  if (failed.empty()) {
    throw InputError(fmt::format(
        "no ratio failed in the newest {}, so there is nothing to accept (verdict: {})",
        runs.size() == 1 ? "run, " + runs.front().path.string() : "runs", name_of(worst(runs))));
  }
  for (const auto& name : names) {
    if (std::ranges::count(failed, name) == 0)
      throw InputError(unknown_word("failed ratio", name, failed));
  }
  return by_file;
}

ThresholdFile with_accepted(std::optional<ThresholdFile> file, const fs::path& path,
                            const AcceptedRuns& levels, const Consent& consent,
                            const std::string& now, std::size_t size) {
  // A new file holds for the size at which these were measured.
  for (const auto& [name, run] : levels) {
    const JudgedScenario* scenario = scenario_with(*run, name);
    if (scenario != nullptr && scenario->sized) size = scenario->size;
  }
  for (const auto& [name, run] : levels) {
    ThresholdFile own = empty_calibration(*run, now);
    own.path = path;
    own.size = size;
    if (file) refuse_foreign(*file, *run);
    file = accept(file.value_or(own), *run, {name}, consent, now);
  }
  return file.value();
}

std::string accepted_text(const ThresholdFile& file, const AcceptedRuns& levels) {
  TextTable table({"accepted", "from now on"});
  for (const auto& [name, run] : levels) {
    // Each stands after any earlier acceptance of the same name.
    const Bound& bound =
        *std::ranges::find(file.bounds.rbegin(), file.bounds.rend(), name, &Bound::id);
    table.add({name, bound.is<Waiver>() ? "may be absent" : range_text(bound)});
  }
  return fmt::format("{}wrote {}\n", table.text(), inert(file.path.string()));
}

// Names the acceptances of `old` that `file` has no more, if any.
std::string removed_text(const char* heading, const ThresholdFile& old, const ThresholdFile& file) {
  TextTable table({heading, "was", "reason"});
  bool any = false;
  for (const Bound& bound : old.bounds) {
    const auto is_same = [&](const Bound& now) {
      return now.id == bound.id && now.line == bound.line && source_of(now) == source_of(bound);
    };
    if (bound.consent() == nullptr || std::ranges::any_of(file.bounds, is_same)) continue;
    table.add({bound.id, range_text(bound), source_of(bound)});
    any = true;
  }
  return any ? table.text() : "";
}

// A machine goes by its pool's name, or else by its host's, as it does in a report.
bool is_chosen(const ThresholdFile& file, const AcceptOptions& options) {
  const Calibration& own = file.calibration.value();
  const std::string machine = own.machine.empty() ? value_of(own.facts, fact::host) : own.machine;
  return (options.machine.empty() || options.machine == machine) &&
         (options.gpu.empty() || same_gpu(options.gpu, value_of(own.facts, fact::gpu_name)));
}

// A fleet's folder would gain a copy for each GPU and each acceptance.
CalibrationFiles::Copy copy_for(const CalibrationFiles& files) {
  return files.is_folder() ? CalibrationFiles::Copy::none : CalibrationFiles::Copy::kept;
}

int execute_withdraw(const AcceptOptions& options) {
  if (options.until) throw InputError("--until does not go with --withdraw");
  if (!fs::exists(options.output))
    throw InputError("give --output, a calibration or a folder that exists");
  CalibrationFiles files(options.output, options);
  Words accepted;
  std::vector<fs::path> paths;
  for (ThresholdFile file : files.calibrations()) {
    if (!is_chosen(file, options)) continue;
    for (const Bound& bound : withdraw(file, options.operands, options.reason)) {
      accepted.push_back(bound.id);
      if (paths.empty() || paths.back() != file.path) paths.push_back(file.path);
    }
  }
  const auto none = [&](const std::string& of) {
    return InputError(fmt::format("{}: has no acceptance{}{}{}{}", options.output.string(), of,
                                  options.reason.empty() ? "" : " with that --reason",
                                  options.machine.empty() ? "" : " on machine " + options.machine,
                                  options.gpu.empty() ? "" : " for a " + options.gpu));
  };
  for (const auto& name : options.operands) {
    if (std::ranges::count(accepted, name) == 0) throw none(" of '" + name + "'");
  }
  if (paths.empty()) throw none("");
  for (const auto& path : paths) {
    std::string withdrawn;
    const std::string copy = files.change(path, copy_for(files), [&](const auto& old) {
      ThresholdFile file = old.value();
      withdraw(file, options.operands, options.reason);
      withdrawn = removed_text("withdrawn", *old, file);
      return file;
    });
    print(fmt::format("{}wrote {}\n{}\n", withdrawn, inert(path.string()), copy));
  }
  return 0;
}

int execute_accept(const AcceptOptions& options) {
  if (options.withdraw) return execute_withdraw(options);
  if (options.operands.empty()) throw InputError("name the run, such as umgate-results/latest");
  const std::string now = timestamp();
  const Consent consent = consent_from(options, now);
  CalibrationFiles files(options.output, options);
  std::vector<fs::path> results;
  Words names;
  for (const auto& word : options.operands) {
    std::error_code no_path;
    if (results.empty() || (names.empty() && fs::exists(word, no_path))) {
      results.emplace_back(word);
    } else {
      names.push_back(word);
    }
  }
  const auto runs = present_runs(judge_stored(files.judge(), results));
  files.make_room_for(runs);
  const auto by_file = levels_by_file(runs, names, files);
  const auto changed = [&](const fs::path& path, const std::optional<ThresholdFile>& old) {
    return with_accepted(old, path, by_file.at(path), consent, now, options.sizes.front());
  };
  // Each change is tried first, so that a mistake leaves all of a fleet's files as they are.
  for (const auto& entry : by_file) changed(entry.first, files.at(entry.first));
  for (const auto& entry : by_file) {
    const fs::path& path = entry.first;
    std::string replaced;
    const std::string copy = files.change(path, copy_for(files), [&](auto& old) {
      ThresholdFile file = changed(path, old);
      if (old) replaced = removed_text("replaced for good", *old, file);
      return file;
    });
    print(fmt::format("{}{}{}\n", replaced, accepted_text(files.at(path).value(), entry.second),
                      copy));
  }
  const auto after = present_runs(judge_stored(files.judge(), results));
  for (const JudgedRun& run : after) {
    if (after.size() > 1 && needs_attention(run.verdict))
      print(fmt::format("still {}: {}\n", name_of(run.verdict), inert(run.path.string())));
  }
  print(fmt::format(
      "with that, the verdict on {} is: {}\n{}",
      after.size() == 1 ? "that run" : fmt::format("the newest runs of {} GPUs", after.size()),
      name_of(worst(after)), files.advice()));
  return 0;
}

}  // namespace

Command accept_command() {
  return make_command(
      {"accept", "Make what failed in a run or a fleet the new normal, or withdraw that",
       "RESULT... [RATIO...]",
       "umgate accept umgate-results/latest --output thresholds/runner-7.toml "
       "--reason \"IOMMU on\""},
      execute_accept);
}

}  // namespace umgate
