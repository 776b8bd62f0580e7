#include "cli/stored_runs.hpp"

#include <fmt/format.h>

#include <map>

#include <umgate/error.hpp>

#include "cli/console.hpp"
#include "results/kept_verdict.hpp"
#include "results/run_finder.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

KeptVerdict to_keep(const Judge& judge, const JudgedRun& run) {
  KeptVerdict kept{std::string(name_of(run.verdict)), judge.policy().strict,
                   judge.policy().require};
  kept.must_catch = judge.policy().must_catch;
  for (const auto& file : run.bounds.files) kept.thresholds.push_back({file->path, file->text});
  return kept;
}

// Only a GPU's newest run has its samples drawn. Those of the others, and spare capacity, would be
// much of a long history's memory.
void shrink_if_superseded(JudgedRun& run, const JudgedRun& next) {
  if (run.date >= next.date || !run.facts.contains(fact::gpu_uuid) ||
      run.facts.at(fact::gpu_uuid) != value_of(next.facts, fact::gpu_uuid)) {
    return;
  }
  for (JudgedScenario& scenario : run.scenarios) {
    scenario.ratios.shrink_to_fit();
    for (JudgedRatio& ratio : scenario.ratios) ratio.drop_samples();
  }
}

// A long history holds a few threshold files many times over, and each is parsed once.
class KeptFiles {
 public:
  Bounds bounds_of(const KeptVerdict& kept) {
    Bounds bounds;
    for (const auto& [path, text] : kept.thresholds) {
      auto& file = parsed_[{path, text}];
      if (!file) file = std::make_shared<const ThresholdFile>(parse_threshold_file(text, path));
      bounds.files.push_back(file);
    }
    return bounds;
  }

 private:
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const ThresholdFile>> parsed_;
};

}  // namespace

std::vector<JudgedRun> judge_stored(const Judge& judge, const std::vector<fs::path>& paths) {
  std::vector<JudgedRun> runs;
  // Results declare their ratios, so another program's scenarios can be judged here.
  std::set<std::string> declared;
  const auto matters = [&](const std::string& entry) { return judge.uses_entry(entry); };
  for_each_run(paths, matters, [&](Run&& run) {
    for (const Attempt& attempt : run.attempts) {
      for (const auto& ratio : attempt.scenario.ratios) declared.insert(ratio.id());
    }
    JudgedRun judged = judge.judge(run);
    if (!runs.empty()) shrink_if_superseded(runs.back(), judged);
    runs.push_back(std::move(judged));
  });
  judge.check_ratios(std::move(declared));
  return runs;
}

void keep_verdict(const Judge& judge, const JudgedRun& run) {
  write_kept_verdict(run.path, to_keep(judge, run));
}

void restore_kept_verdicts(const Judge& judge, std::vector<JudgedRun>& runs) {
  KeptFiles files;
  const auto matters = [&](const std::string& entry) { return judge.uses_entry(entry); };
  for (JudgedRun& today : runs) {
    const auto kept = read_kept_verdict(today.path);
    if (!kept || *kept == to_keep(judge, today)) continue;
    const std::string where = kept_verdict_path(today.path).string();
    const auto verdict = verdict_named(kept->verdict);
    if (!verdict) throw InputError(where + ": '" + kept->verdict + "' is no verdict");
    Policy then = judge.policy();
    then.strict = kept->strict;
    then.require = kept->require;
    then.must_catch = kept->must_catch;
    Bounds bounds;
    try {
      bounds = files.bounds_of(*kept);
    } catch (const InputError& failure) {
      throw InputError(where + ": in its copy of " + failure.what());
    }
    const fs::path folder = today.path;
    // The machine's other runs may have had a say in it.
    const Verdict verdict_today = today.verdict_today.value_or(today.verdict);
    for_each_run({folder}, matters, [&](Run&& run) {
      if (run.path == folder) today = judge.judge_as_kept(run, bounds, then, *verdict);
    });
    today.verdict_today = verdict_today;
  }
}

void note_graver_kept_verdicts(std::vector<JudgedRun>& runs) {
  constexpr const char* cure = "give the gate's own --thresholds, --strict and --require";
  std::size_t graver = 0;
  for (JudgedRun& run : runs) {
    const auto kept = read_kept_verdict(run.path);
    const auto then = kept ? verdict_named(kept->verdict) : std::nullopt;
    if (!then || !needs_attention(*then) || !outweighs(*then, run.verdict)) continue;
    run.notes.insert(
        run.notes.begin(),
        fmt::format("the run got '{}' when it was made; to see why, {}", name_of(*then), cure));
    ++graver;
  }
  if (graver == 0) return;
  warn(fmt::format("warning: {} got a worse verdict when made; to see why, {}",
                   counted(graver, "run"), cure));
}

}  // namespace umgate
