#include "cli/stored_runs.hpp"

#include "results/run_finder.hpp"

namespace umgate {

std::vector<JudgedRun> judge_stored(const Judge& judge, const std::vector<fs::path>& paths) {
  std::vector<JudgedRun> runs;
  // Results declare their ratios, so another program's scenarios can be judged here.
  std::set<std::string> declared;
  const auto matters = [&](const std::string& entry) { return judge.uses_entry(entry); };
  for_each_run(paths, matters, [&](Run&& run) {
    for (const Attempt& attempt : run.attempts) {
      for (const auto& ratio : attempt.scenario.ratios) declared.insert(ratio.id());
    }
    runs.push_back(judge.judge(run));
  });
  judge.check_ratios(std::move(declared));
  return runs;
}

}  // namespace umgate
