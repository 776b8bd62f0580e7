#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
#include "judge/imported_arms.hpp"
#include "publish/lesson_table.hpp"
#include "publish/recheck.hpp"
#include "report/text/terminal.hpp"
#include "results/run_finder.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

struct PublishOptions : CommonOptions {
  std::optional<fs::path> into;
  bool check = false;
  std::optional<double> tolerance;

  void bind(OptionList& list) {
    list.text("into", "FILE.md", into,
              "the file with the markers; without it, the table is printed");
    list.flag("check", check, "change nothing, and fail unless the published ratios still hold");
    list.fraction("tolerance", tolerance, {0.001, 0.99},
                  "how far a ratio may move (default: the marker's, or 0.30)");
  }
};

// The lesson takes 88 and 105, its two runs on one model of GPU, as agreeing.
constexpr double lesson_tolerance = 0.30;

JudgedRun run_to_publish(std::vector<JudgedRun> runs) {
  std::ranges::stable_sort(runs, std::greater(), &JudgedRun::date);
  for (const char* key : {fact::gpu_name, fact::gpu_uuid}) {
    const JudgedRun* first = nullptr;
    for (const auto& run : runs) {
      if (!run.facts.contains(key)) continue;
      if (first == nullptr) first = &run;
      if (run.facts.at(key) == first->facts.at(key)) continue;
      throw InputError(fmt::format(
          "{} and {} are of different GPUs ('{}' and '{}'); name the results of one",
          first->path.string(), run.path.string(), first->facts.at(key), run.facts.at(key)));
    }
  }
  if (runs.size() > 1 && (runs.back().date.empty() || runs[0].date == runs[1].date)) {
    throw InputError(fmt::format("the dates of {} and {} do not tell which is newer; name one run",
                                 runs[0].path.string(),
                                 (runs.back().date.empty() ? runs.back() : runs[1]).path.string()));
  }
  if (runs[0].simulated && !platform::simulated()) {
    throw InputError(runs[0].path.string() + ": is simulated, and so has no figure to publish");
  }
  return std::move(runs[0]);
}

// A judged run keeps only the entries that are part of a ratio.
std::vector<Import> imported_results(const JudgedRun& chosen, const PublishOptions& options) {
  std::vector<Import> results;
  if (chosen.facts.contains(fact::gpu_uuid)) return results;
  for_each_run(
      {options.operands.begin(), options.operands.end()},
      [](const std::string& entry) { return names_an_arm(catalog(), entry); },
      [&](Run&& run) {
        if (run.path == chosen.path) results = std::move(run.imports);
      });
  return results;
}

int check_lesson(const Lesson& lesson, const JudgedRun& run, double tolerance) {
  Published published = lesson.published().value_or(Published());
  if (published.ratios.empty()) {
    throw InputError(lesson.place() +
                     ": no ratio is published there, so there is nothing to check");
  }
  published.tolerance = tolerance;
  const Recheck result = recheck(published, run, use_colour());
  print(result.text);
  return exit_code(result.holds ? Verdict::pass : Verdict::fail);
}

int execute_publish(const PublishOptions& options) {
  if (options.check && !options.into) throw InputError("--check needs --into FILE.md");
  const auto lesson = options.into ? std::optional(Lesson(*options.into)) : std::nullopt;
  const auto earlier = lesson ? lesson->published() : std::nullopt;
  const double tolerance =
      options.tolerance.value_or(earlier ? earlier->tolerance : lesson_tolerance);
  const JudgedRun run = run_to_publish(judge_operands(judge_from(options), options));
  const std::string refused = options.check ? "not checked: " : "not published: ";
  if (const auto refusal = unfit(run)) {
    warn(refused + refusal->text);
    return exit_code(refusal->verdict);
  }
  if (!run.facts.contains(fact::gpu_name)) {
    if (run.verdict != Verdict::skipped)
      throw InputError(run.path.string() + ": names no GPU; give --gpu NAME");
    warn(refused + run.reason);
    // CTest and CI may take 77 for a harmless skip, and a table that was not checked is not that.
    return exit_code(options.check ? Verdict::fail : Verdict::skipped);
  }
  if (lesson && options.check) return check_lesson(*lesson, run, tolerance);

  const Published published = record_of(run, tolerance);
  const std::string block =
      marked_block(published, lesson_text(run, imported_results(run, options)));
  if (!lesson) {
    print(block + '\n');
    return 0;
  }
  replace_file(*options.into, lesson->with(block));
  print(inert(fmt::format("wrote {}: {}{} from {}", lesson->place(),
                          counted(published.ratios.size(), "ratio"),
                          run.simulated ? ", simulated," : "", run.path.string())) +
        '\n');
  return 0;
}

}  // namespace

Command publish_command() {
  return make_command(
      {"publish", "Write a lesson's table between its markers, or check that it still holds",
       "RESULT...", "umgate publish build/umgate-results --into lesson.md"},
      execute_publish);
}

}  // namespace umgate
