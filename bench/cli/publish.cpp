#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/judge_setup.hpp"
#include "cli/stored_runs.hpp"
#include "cli/verdict_output.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
#include "judge/imported_arms.hpp"
#include "publish/edition.hpp"
#include "publish/lesson_figure.hpp"
#include "publish/recheck.hpp"
#include "report/anonymize.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "report/text/markdown_printer.hpp"
#include "report/text/terminal.hpp"
#include "report/text/text_printer.hpp"
#include "results/run_finder.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

struct PublishOptions : CommonOptions {
  std::optional<fs::path> into;
  std::string name;
  Words rows;
  Words columns;
  std::optional<fs::path> figure;
  bool replace = false;
  bool check = false;
  std::optional<double> tolerance;
  std::optional<double> time_tolerance;
  std::string format;

  void bind(OptionList& list) {
    list.text("into", "FILE.md", into,
              "the file with the markers; without it, the table is printed");
    list.text("name", "NAME", name, "which table, on a page that has several");
    list.list("rows", "NAMES", rows,
              "the times, ratios and attributes to show from now on, or 'usual'", ",");
    list.list("column", "LABEL", columns, "the column that a RESULT is for; give one for each");
    list.text("figure", "FILE.svg", figure,
              "also draw the times as bars, and show them by the table");
    list.flag("replace", replace,
              "write even over another GPU's values, or over a figure of your own");
    list.flag("check", check,
              "change nothing, and fail if a printed value was edited or no longer holds");
    list.fraction("tolerance", tolerance, {0.001, 0.99},
                  "how far a ratio may move (default: the marker's, or 30%)");
    list.fraction("time-tolerance", time_tolerance, {0.001, 0.99},
                  "how far a time may move (default: the marker's, or 40%)");
    list.text("format", "NAME", format, "for --check: text, markdown or json");
  }
};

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
  if (options.check && (options.figure || options.replace || !options.rows.empty())) {
    throw InputError("--check writes nothing, so it takes no --figure, --replace or --rows");
  }
  if (!options.name.empty() && !is_table_name(options.name)) {
    throw InputError("--name: a table's name is letters and digits, joined by '-', '_' or '.'");
  }
  // The first releases took any format here, so one that does not apply is no error.
  const Words formats = options.check ? Words{"text", "markdown", "json"} : Words{"markdown"};
  if (!options.format.empty() && std::ranges::count(formats, options.format) == 0) {
    warn(
        fmt::format("warning: --format {} is ignored, since this writes only {}; 'umgate report' "
                    "has other formats",
                    options.format, join(formats)));
  }
}

// One run for each operand, in their order. Files that make up one run count as one operand, and
// with `one_column` so do all operands.
std::vector<JudgedRun> newest_of_each_operand(const PublishOptions& options, bool one_column) {
  std::map<std::ptrdiff_t, std::vector<JudgedRun>> groups;
  std::set<std::pair<fs::path, std::string>> seen;
  for (JudgedRun& run : judge_operands(judge_from(options), options)) {
    // A shell's wildcard names the newest run a second time, as `latest`.
    if (!seen.insert({fs::weakly_canonical(run.path), run.date}).second) continue;
    const auto operand = std::ranges::find_if(options.operands, [&](const std::string& word) {
      return (run.path / "").string().starts_with((fs::path(word) / "").string());
    });
    groups[one_column ? 0 : operand - options.operands.begin()].push_back(std::move(run));
  }
  std::vector<JudgedRun> chosen;
  for (auto& group : groups) {
    const std::size_t count = group.second.size();
    chosen.push_back(run_to_publish(std::move(group.second)));
    if (count == 1) continue;
    warn(fmt::format("note: {} is the newest of {} runs, and the others are left out",
                     chosen.back().path.string(), count));
  }
  const std::set<std::string> labels(options.columns.begin(), options.columns.end());
  if (!labels.empty() &&
      (labels.size() != chosen.size() || options.columns.size() != chosen.size())) {
    throw InputError(fmt::format("give no --column, or a different one for each of the {}",
                                 counted(chosen.size(), "run")));
  }
  return chosen;
}

// The exit code, if the run may be neither published nor held against a table.
std::optional<int> refusal_of(const JudgedRun& run, bool check) {
  if (run.simulated && !platform::simulated()) {
    throw InputError(run.path.string() + ": is simulated, and so has no figure to publish");
  }
  const std::string refused = check ? "not checked: " : "not published: ";
  const bool has_gpu = run.facts.contains(fact::gpu_name);
  // A check fails with a run that failed, but goes on to show which of the lesson's values moved.
  if (const auto problem = unfit(run);
      problem && !(check && has_gpu && problem->verdict == Verdict::fail)) {
    warn(refused + problem->text);
    return exit_code(problem->verdict);
  }
  if (has_gpu) return std::nullopt;
  if (run.verdict != Verdict::skipped) {
    throw InputError(run.path.string() + ": names no GPU; give --gpu NAME");
  }
  warn(refused + run.reason);
  // CTest and CI may take 77 for a harmless skip, and a table that was not checked is not that.
  return exit_code(check ? Verdict::fail : Verdict::skipped);
}

// The table as the options ask for it, before any run is put into it.
MarkedTable with_options(MarkedTable table, const PublishOptions& options) {
  Published& published = table.published;
  published.tolerance = options.tolerance.value_or(published.tolerance);
  published.time_tolerance = options.time_tolerance.value_or(published.time_tolerance);
  if (!options.rows.empty()) published.rows = options.rows;
  if (options.rows == Words{"usual"}) published.rows.clear();
  if (options.figure) {
    const fs::path folder = fs::absolute(options.into.value_or("page")).parent_path();
    published.figure = fs::proximate(fs::absolute(*options.figure), folder).generic_string();
  }
  return table;
}

fs::path figure_path(const MarkedTable& table, const PublishOptions& options) {
  return options.figure.value_or(options.into.value_or("").parent_path() / table.published.figure);
}

int check_table(const MarkedPage& page, const std::vector<LessonSource>& sources,
                const PublishOptions& options) {
  const MarkedTable table = with_options(page.table(options.name), options);
  const std::vector<Column> runs = columns_to_check(table, sources);
  const fs::path figure = figure_path(table, options);
  Recheck result = recheck_table(
      table, runs, fs::is_regular_file(figure) ? digest_of(read_file(figure, figure_limit)) : "");
  for (const MarkedTable& other : page.tables()) {
    if (other.name != table.name) result.unchecked.push_back("the table at " + other.place);
  }
  for (const LessonSource& source : sources) {
    if (const auto problem = unfit(source.run)) result.problems.push_back(*problem);
  }
  const View view = view_from(options);
  Document document = recheck_document(result, table.published, runs);
  for (const LessonSource& source : sources) {
    document.details.push_back(terms_section(source.run.coverage, view));
  }
  if (options.format == "json") {
    print(recheck_json(result, table.published));
  } else {
    print((options.format == "markdown" ? document_markdown : document_text)(document, view));
  }
  return exit_code(result.verdict());
}

void write_figure(const fs::path& path, const std::string& svg, const PublishOptions& options) {
  if (svg.empty() && !options.figure) return;
  const auto refuse = [&](const char* cause) { throw InputError(path.string() + ": " + cause); };
  if (svg.empty()) refuse("the table has no time to draw; under WSL, run with --time-limited");
  if (!has_extension(path, ".svg")) refuse("a figure is an .svg file");
  if (!options.replace && fs::exists(path) && !is_own_figure(read_file(path, figure_limit))) {
    refuse("umgate did not draw this; give --replace to draw over it");
  }
  fs::create_directories(fs::absolute(path).parent_path());
  replace_file(path, svg);
}

// Returns the page's new text, and sets `news` to what to tell the user once that is written.
std::string republished(const MarkedPage& page, const std::vector<LessonSource>& sources,
                        const PublishOptions& options, Words& news) {
  const MarkedTable& before = page.table(options.name);
  const MarkedTable table = with_options(before, options);
  const std::string& figure = table.published.figure;
  for (const MarkedTable& other : page.tables()) {
    if (&other == &before || figure.empty() || other.published.figure != figure) continue;
    throw InputError(fmt::format("{}: that table has the figure {} already; give another --figure",
                                 other.place, figure));
  }
  const Edition edition = next_edition(table, sources, options.replace);
  const MarkedPage next = page.with(before, edition.block);
  const MarkedTable& after = next.table(options.name);
  write_figure(figure_path(table, options), edition.svg, options);

  news = moves_between(before, after);
  if (before.digest != before.published.digest && before.digest != digest_of("")) {
    news.push_back(fmt::format(
        "{}: the text between the markers may be yours, and is replaced; kept the old page as {}",
        before.place, keep_copy(options.into.value()).string()));
  }
  for (const Quote& quote : after.quotes) {
    if (!quoted_value(after.published, quote).empty()) continue;
    news.push_back(fmt::format("waiting: {} stays as it is until column '{}' is published with {}",
                               quote.place, quote.column, quote.row));
  }
  if (!edition.svg.empty()) news.push_back("wrote " + figure_path(table, options).string());
  const auto& columns = after.published.columns;
  news.push_back(
      fmt::format("wrote {}: {} and {}{}", after.place, counted(columns.size(), "column"),
                  counted(after.quotes.size(), "quoted value"),
                  std::ranges::any_of(columns, &Column::simulated) ? ", simulated" : ""));
  return next.text();
}

void publish_table(const std::vector<LessonSource>& sources, const PublishOptions& options) {
  if (const auto& path = options.into) {
    Words news;
    change_file(*path, [&](const std::string& text) {
      return republished(MarkedPage(text, *path), sources, options, news);
    });
    for (const std::string& line : news) print(inert(line) + '\n');
    return;
  }
  const MarkedTable table = with_options({options.name, "--rows"}, options);
  const Edition edition = next_edition(table, sources, options.replace);
  write_figure(figure_path(table, options), edition.svg, options);
  print(edition.block + '\n');
}

int execute_publish(const PublishOptions& options) {
  check_publish_options(options);
  // A fault in the page is reported before any in the runs.
  const auto page = options.into ? std::optional(MarkedPage::read(*options.into)) : std::nullopt;
  std::vector<JudgedRun> runs = newest_of_each_operand(
      options, page && options.check && page->table(options.name).published.columns.size() == 1);
  if (!options.rejudge) note_graver_kept_verdicts(runs);
  std::vector<LessonSource> sources;
  for (const JudgedRun& run : runs) {
    if (const auto code = refusal_of(run, options.check)) return *code;
    sources.push_back({{},
                       imported_results(run, options),
                       options.columns.empty() ? "" : options.columns[sources.size()]});
  }
  if (options.anonymous) anonymize(runs);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    sources[index].run = runs[index];
    // A typed row that is misspelt would otherwise be left out of the table without a word.
    if (sources[index].imported.empty()) continue;
    for (const auto& note : runs[index].notes) warn("note: " + note);
  }
  if (page && options.check) return check_table(*page, sources, options);
  publish_table(sources, options);
  // A run may have passed only because of these, and the table does not show them.
  for (const JudgedRun& run : runs) {
    for (const auto& term : terms_of(run.coverage, view_from(options))) warn(term);
  }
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
