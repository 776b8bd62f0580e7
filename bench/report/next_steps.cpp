#include "report/next_steps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/margins.hpp"
#include "report/text/escape.hpp"

namespace umgate {
namespace {

// Only umgate's own results can be measured again. Typed and imported ones have no UUID.
bool can_rerun(const JudgedRun& run, const std::string& scenario) {
  return run.facts.contains(fact::gpu_uuid) && scenario != custom_scenario;
}

// `--size` reads this back to the byte, which it would not a rounded "3.81 MiB".
std::string exact_size(std::size_t size) {
  for (const auto& [unit, shift] : {std::pair("GiB", 30U), {"MiB", 20U}, {"KiB", 10U}}) {
    if (size % (std::size_t{1} << shift) == 0) return std::to_string(size >> shift) + unit;
  }
  return std::to_string(size);
}

// A shipped limit is found without help. A calibration and a user's own limit may not be.
void add_thresholds(std::vector<std::string>& command, const JudgedRatio* ratio) {
  if (ratio == nullptr || !ratio->bound || ratio->bound->file.empty()) return;
  const Limit* limit = std::get_if<Limit>(&ratio->bound->kind);
  if (limit != nullptr && limit->basis != Basis::stated) return;
  command.push_back("--thresholds " + shell_word(ratio->bound->file.string()));
}

// The ratio that the first problem with a ratio is about, or an empty name.
std::string gravest_ratio(const std::vector<Problem>& problems) {
  const auto found = std::ranges::find_if(problems, [](const Problem& problem) {
    return needs_attention(problem.verdict) && !problem.ratio.empty();
  });
  return found == problems.end() ? "" : found->ratio;
}

void add_ratio_steps(Section& steps, const JudgedRun& run, const std::string& scenario,
                     std::size_t size, const JudgedRatio* ratio, const View& view) {
  if (can_rerun(run, scenario)) {
    steps.items.push_back({"To measure it again", {}, rerun_command(run, scenario, size, view)});
    add_thresholds(steps.items.back().command, ratio);
    if (ratio != nullptr && ratio->pairs && ratio->bound) {
      const bool steady = pace_of(*ratio, ratio->numerator.part).never_stalls;
      steps.items.back().command.push_back(
          fmt::format("--{}tolerance {:g}%", steady ? "" : "host-",
                      100 * (ratio->bound->range().max.value_or(1) - 1)));
    }
  }
  if (ratio != nullptr && !ratio->entries && !ratio->pairs) {
    steps.items.push_back(
        {"To see what moves it", {}, {shell_word(view.program), "explain", shell_word(ratio->id)}});
  }
}

Item accept_step(const JudgedRun& run, const JudgedRatio* ratio, const View& view) {
  const auto calibrations = run.bounds.calibrations();
  const fs::path output = calibrations.empty() ? "CALIBRATION" : calibrations.front()->path;
  Item step{"To accept it",
            {},
            {shell_word(view.program), "accept", shell_word(run.path.string()),
             "--output " + shell_word(output.string()), "--reason TEXT"}};
  if (!run.facts.contains(fact::gpu_uuid) && run.facts.contains(fact::gpu_name)) {
    step.command.push_back("--gpu " + shell_word(run.facts.at(fact::gpu_name)));
  }
  if (ratio != nullptr && ratio->bound && ratio->bound->file != output)
    add_thresholds(step.command, ratio);
  return step;
}

}  // namespace

std::vector<std::string> rerun_command(const JudgedRun& run, const std::string& scenario,
                                       std::size_t size, const View& view) {
  std::vector<std::string> command = {shell_word(view.program), "run", shell_word(scenario)};
  if (size != default_size) command.push_back("--size " + exact_size(size));
  if (run.facts.contains(fact::gpu_count) && run.facts.at(fact::gpu_count) != "1") {
    command.push_back("--device " + shell_word(value_of(run.facts, fact::gpu_uuid)));
  }
  if (run.facts.contains(fact::machine)) {
    command.push_back("--machine " + shell_word(run.facts.at(fact::machine)));
  }
  if (run.facts.contains(fact::against)) {
    command.push_back("--against " + shell_word(run.facts.at(fact::against)));
  }
  if (run.kept_sides) command.emplace_back("--keep-sides");
  return command;
}

Section next_steps(const JudgedRun& run, const std::vector<Problem>& problems, const View& view) {
  Section steps{.heading = "Next", .share = 0};
  const std::string id = gravest_ratio(problems);
  const JudgedScenario* chosen = nullptr;
  const JudgedRatio* chosen_ratio = nullptr;
  for (const auto& scenario : run.scenarios) {
    if (!needs_attention(scenario.verdict)) continue;
    const auto ratio = std::ranges::find(scenario.ratios, id, &JudgedRatio::id);
    const bool named = ratio != scenario.ratios.end() && needs_attention(ratio->verdict);
    if (chosen != nullptr && !named) continue;
    chosen = &scenario;
    chosen_ratio = named ? &*ratio : nullptr;
  }
  if (chosen != nullptr) {
    add_ratio_steps(steps, run, chosen->name, chosen->sized ? chosen->size : default_size,
                    chosen_ratio, view);
  }
  // No calibration can accept a loss against the other side.
  const bool paired =
      chosen_ratio != nullptr ? chosen_ratio->pairs.has_value() : run.facts.contains(fact::against);
  if (run.verdict == Verdict::fail && !paired) {
    steps.items.push_back(accept_step(run, chosen_ratio, view));
  }
  return steps;
}

Section next_steps(const Comparison& comparison, const std::vector<Problem>& problems,
                   const View& view) {
  Section steps{.heading = "Next", .share = 0};
  const std::string id = gravest_ratio(problems);
  const auto pair = std::ranges::find_if(comparison.ratios, [&](const ComparedRatio& one) {
    return one.after.id == id && needs_attention(one.after.verdict);
  });
  if (pair == comparison.ratios.end()) return steps;
  // Of several machines the comparison keeps the facts of only one, which may be another.
  const JudgedRun& run = pair->machine.empty() ? comparison.after : JudgedRun();
  add_ratio_steps(steps, run, pair->scenario, pair->size, &pair->after, view);
  return steps;
}

}  // namespace umgate
