#include <fmt/format.h>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
#include "judge/imported_arms.hpp"
#include "publish/lesson_figure.hpp"
#include "publish/lesson_table.hpp"
#include "publish/markers.hpp"
#include "publish/recheck_document.hpp"
#include "report/anonymize.hpp"
#include "report/scope.hpp"
#include "report/text/terminal.hpp"
#include "report/text/text_printer.hpp"
#include "results/run_finder.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

struct PublishOptions : CommonOptions {
  std::optional<fs::path> into;
  std::string name;
  std::optional<fs::path> figure;
  bool replace = false;
  bool check = false;
  std::optional<double> tolerance;

  void bind(OptionList& list) {
    list.text("into", "FILE.md", into,
              "the file with the markers; without it, the table is printed");
    list.text("name", "NAME", name, "which table, on a page that has several");
    list.text("figure", "FILE.svg", figure,
              "also draw the times as bars, and show them by the table");
    list.flag("replace", replace,
              "write even over another GPU's table, or over a figure of your own");
    list.flag("check", check,
              "change nothing, and fail if the table was edited or no longer holds");
    list.fraction("tolerance", tolerance, {0.001, 0.99},
                  "how far a ratio may move (default: the marker's, or 0.30)");
  }
};

// Two runs on one model of GPU gave 88 and 105 for cold/prefetched, and a lesson takes those as
// agreeing.
constexpr double lesson_tolerance = 0.30;

constexpr std::size_t figure_limit = 16U << 20U;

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

void check_publish_options(const PublishOptions& options) {
  if (options.check && !options.into) throw InputError("--check needs --into FILE.md");
  if (options.check && (options.figure || options.replace)) {
    throw InputError("--check writes nothing, so it takes neither --figure nor --replace");
  }
  if (!options.name.empty() && !is_table_name(options.name)) {
    throw InputError("--name: a table's name is letters and digits, joined by '-', '_' or '.'");
  }
}

// The exit code, if the run may be neither published nor held against a table.
std::optional<int> refusal_of(const JudgedRun& run, bool check) {
  if (run.simulated && !platform::simulated()) {
    throw InputError(run.path.string() + ": is simulated, and so has no figure to publish");
  }
  const std::string refused = check ? "not checked: " : "not published: ";
  if (const auto problem = unfit(run)) {
    warn(refused + problem->text);
    return exit_code(problem->verdict);
  }
  if (run.facts.contains(fact::gpu_name)) return std::nullopt;
  if (run.verdict != Verdict::skipped) {
    throw InputError(run.path.string() + ": names no GPU; give --gpu NAME");
  }
  warn(refused + run.reason);
  // CTest and CI may take 77 for a harmless skip, and a table that was not checked is not that.
  return exit_code(check ? Verdict::fail : Verdict::skipped);
}

int check_table(const MarkedTable& table, const JudgedRun& run, const PublishOptions& options) {
  Published published = table.published.value_or(Published());
  if (published.ratios.empty()) {
    throw InputError(table.place + ": no ratio is published there, so there is nothing to check");
  }
  published.tolerance = options.tolerance.value_or(published.tolerance);
  const fs::path figure = options.into.value().parent_path() / published.figure;
  const std::string figure_digest =
      fs::is_regular_file(figure) ? digest_of(read_file(figure, figure_limit)) : "";
  const Recheck result = recheck(published, table.digest, figure_digest, run);
  const View view = view_from(options);
  print(document_text(recheck_document(result, published, run, view), view));
  return exit_code(result.verdict);
}

// Returns what to tell the user. It checks all that it can before it writes.
std::string write_figure(const Lesson& lesson, const fs::path& path, bool replace) {
  if (!has_extension(path, ".svg")) throw InputError(path.string() + ": a figure is an .svg file");
  if (lesson.groups.empty()) {
    throw InputError(path.string() +
                     ": the run timed nothing to draw; under WSL, run with --time-limited");
  }
  if (!replace && fs::exists(path) && !is_own_figure(read_file(path, figure_limit))) {
    throw InputError(path.string() + ": umgate did not draw this; give --replace to draw over it");
  }
  fs::create_directories(fs::absolute(path).parent_path());
  replace_file(path, lesson_svg(lesson));
  return inert("wrote " + path.string()) + '\n';
}

// A figure that the table has already is drawn again, so that it never shows older times.
std::string figure_of(const MarkedPage& page, const MarkedTable& table, const fs::path& folder,
                      const PublishOptions& options) {
  std::string figure = table.published ? table.published->figure : "";
  if (options.figure)
    figure = fs::proximate(fs::absolute(*options.figure), folder).generic_string();
  for (const MarkedTable& other : page.tables()) {
    if (figure.empty() || &other == &table || !other.published) continue;
    if (other.published->figure != figure) continue;
    throw InputError(fmt::format("{}: that table has the figure {} already; give another --figure",
                                 other.place, figure));
  }
  return figure;
}

void warn_of_dropped_ratios(const Published& earlier, const Published& next) {
  std::vector<std::string> dropped;
  for (const auto& ratio : earlier.ratios) {
    if (!next.ratios.contains(ratio.first)) dropped.push_back(ratio.first);
  }
  if (dropped.empty()) return;
  warn("warning: this run did not measure these, so the table no longer has them: " +
       join(dropped));
}

void write_table(const MarkedPage& page, const MarkedTable& table, const Lesson& lesson,
                 const fs::path& path, const PublishOptions& options) {
  const auto& earlier = table.published;
  Published published = record_of(
      lesson, options.tolerance.value_or(earlier ? earlier->tolerance : lesson_tolerance));
  const auto loss = earlier ? loss_by_replacing(*earlier, published) : std::nullopt;
  if (loss && !options.replace) {
    throw InputError(
        fmt::format("{}: {}. Give this run a table of its own with --name, or write over that one "
                    "with --replace",
                    table.place, *loss));
  }
  const fs::path folder = fs::absolute(path).parent_path();
  // A table that replaces another and has no times cannot keep that one's figure.
  if (options.figure || !lesson.groups.empty())
    published.figure = figure_of(page, table, folder, options);
  const std::string drawn =
      published.figure.empty()
          ? ""
          : write_figure(lesson, options.figure.value_or(path.parent_path() / published.figure),
                         options.replace);
  if (!drawn.empty()) published.figure_digest = digest_of(lesson_svg(lesson));
  replace_file(path, page.with(table, marked_block(table.name, published,
                                                   lesson_markdown(lesson, published.figure))));
  if (earlier) warn_of_dropped_ratios(*earlier, published);
  print(drawn +
        inert(fmt::format("wrote {}: {}{}", table.place, counted(published.ratios.size(), "ratio"),
                          lesson.simulated ? ", simulated" : "")) +
        '\n');
}

void print_table(const Lesson& lesson, const PublishOptions& options) {
  Published published = record_of(lesson, options.tolerance.value_or(lesson_tolerance));
  if (options.figure) {
    write_figure(lesson, *options.figure, options.replace);
    published.figure = options.figure->generic_string();
    published.figure_digest = digest_of(lesson_svg(lesson));
  }
  print(marked_block(options.name, published, lesson_markdown(lesson, published.figure)) + '\n');
}

int execute_publish(const PublishOptions& options) {
  check_publish_options(options);
  const auto page = options.into ? std::optional(MarkedPage::read(*options.into)) : std::nullopt;
  const MarkedTable* table = page ? &page->table(options.name) : nullptr;
  std::vector<JudgedRun> chosen = {run_to_publish(judge_operands(judge_from(options), options))};
  if (!options.rejudge) note_graver_kept_verdicts(chosen);
  const JudgedRun& run = chosen.front();
  if (const auto code = refusal_of(run, options.check)) return *code;
  const auto imported = imported_results(run, options);
  if (options.anonymous) anonymize(chosen);
  // A typed row that is misspelt would otherwise be left out of the table without a word.
  if (!imported.empty()) {
    for (const auto& note : run.notes) warn("note: " + note);
  }
  if (!page) {
    print_table(lesson_from(run, imported), options);
  } else if (options.check) {
    return check_table(*table, run, options);
  } else {
    write_table(*page, *table, lesson_from(run, imported), options.into.value(), options);
  }
  // The run may have passed only because of these, and the table does not show them.
  for (const auto& term : terms_of(run.coverage, view_from(options))) warn(term);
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
