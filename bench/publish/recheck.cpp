#include "publish/recheck.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "publish/lesson.hpp"
#include "report/ci/json_parts.hpp"
#include "report/scope.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"
#include "support/sizes.hpp"

namespace umgate {
namespace {

std::string signed_percent(const std::optional<double>& change) {
  return change ? fmt::format("{:+.1f}%", 100 * *change) : "-";
}

// "cold", or "cold in Autumn" where the table has several columns.
std::string full_name(const RecheckedRow& row, const Published& published) {
  return row.name + (published.columns.size() > 1 ? " in " + published.heading_of(row.column) : "");
}

// "published as 69.9 ms, now 83.3 ms (+19.2%)", and the sentences that quote it.
std::string move_text(const RecheckedRow& row, const MarkedTable& table) {
  std::vector<std::string> places;
  for (const Quote& quote : table.quotes) {
    if (quote.row == row.name && table.published.column_named(quote.column) == row.column) {
      add_once(places, quote.place);
    }
  }
  return fmt::format("published as {}, now {}{}{}", row.then, row.now,
                     row.change ? " (" + signed_percent(row.change) + ')' : "",
                     places.empty() ? "" : "; quoted at " + join(places));
}

// Each value of this column that the page prints, beside that of `now`.
std::vector<RecheckedRow> printed_rows(const MarkedTable& table, std::size_t column,
                                       const Column& now) {
  std::vector<std::string> rows;
  for (const LessonSection& section : sections_of(table.published)) {
    for (const std::string& row : section.rows) add_once(rows, row);
  }
  if (claims_correctness(table.published)) rows.emplace_back(correctness_row);
  for (const Quote& quote : table.quotes) {
    if (table.published.column_named(quote.column) == column) add_once(rows, quote.row);
  }
  return recheck(table.published, column, now, rows);
}

// The ways in which the page is no longer what was published.
std::vector<Problem> edits_of(const MarkedTable& table, const std::string& figure_digest) {
  const Published& published = table.published;
  std::vector<Problem> edits;
  const auto add = [&](const std::string& edit) {
    edits.push_back({Verdict::fail, edit + "; publish again"});
  };
  if (!published.digest.empty() && published.digest != table.digest) {
    add("the visible table was edited, and your own words belong outside its markers");
  }
  if (!published.figure_digest.empty() && published.figure_digest != figure_digest) {
    add("the figure " + published.figure + (figure_digest.empty() ? " is missing" : " was edited"));
  }
  for (const Quote& quote : table.quotes) {
    const std::string value = quoted_value(published, quote);
    if (!value.empty() && digest_of(value) == digest_of(quote.text)) continue;
    add(fmt::format("{}: the text gives {} as '{}', and the table has {}", quote.place, quote.row,
                    quote.text, value.empty() ? "no such value" : value));
  }
  return edits;
}

void add_machine_changes(const Column& then, const Column& now, std::vector<std::string>& lines) {
  for (const auto* facts : {&then.about, &then.attributes}) {
    for (const auto& [name, value] : *facts) {
      const std::string later = now.text_of(name);
      if (name == "date" || later.empty() || later == value) continue;
      add_once(lines, fmt::format("changed: {} was {}, and is now {}", name, value, later));
    }
  }
}

std::string trouble_text(const RecheckedRow& row, const MarkedTable& table) {
  const std::string name = full_name(row, table.published);
  if (row.now.empty()) {
    return fmt::format("{} was published, and this run did not measure it at {}", name,
                       size_text(table.published.columns[row.column].size));
  }
  return fmt::format(
      "{} {}: {}", name,
      is_red(row.verdict) ? "no longer holds" : "is too near the end of its tolerance to tell",
      move_text(row, table));
}

}  // namespace

Verdict Recheck::verdict() const {
  Verdict verdict = Verdict::pass;
  for (const Problem& problem : problems) verdict = combined(verdict, problem.verdict);
  return verdict;
}

Recheck recheck_table(const MarkedTable& table, const std::vector<Column>& runs,
                      const std::string& figure_digest) {
  const Published& published = table.published;
  const auto places = columns_for(published, runs);
  Recheck result{{}, edits_of(table, figure_digest), {}, {}};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto place = places[index];
    const Column& then = published.columns[place.value_or(0)];
    if (const auto mismatch = mismatch_of(then, runs[index]); mismatch || !place) {
      result.problems.push_back(
          {Verdict::fail, mismatch.value_or("the table has fewer columns than there are runs")});
      continue;
    }
    for (const RecheckedRow& row : printed_rows(table, *place, runs[index])) {
      result.rows.push_back(row);
      if (!is_green(row.verdict))
        result.problems.push_back({row.verdict, trouble_text(row, table)});
    }
    add_machine_changes(then, runs[index], result.changes);
  }
  if (result.rows.empty() && result.problems.empty()) {
    result.problems.push_back({Verdict::fail, "the page prints no value of this run's column"});
  }
  for (std::size_t column = 0; column < published.columns.size(); ++column) {
    if (std::ranges::count(places, std::optional(column)) > 0) continue;
    result.unchecked.push_back(published.heading_of(column));
  }
  return result;
}

Document recheck_document(const Recheck& result, const Published& published,
                          const std::vector<Column>& runs) {
  Document document{"check", result.verdict(), std::ranges::any_of(runs, &Column::simulated)};
  document.scope =
      fmt::format("{}; a ratio may move by {:g}%, and a time by {:g}%{}",
                  counted(result.rows.size(), "published value"), 100 * published.tolerance,
                  100 * published.time_tolerance,
                  result.unchecked.empty() ? "" : "; not checked: " + join(result.unchecked));
  for (const Column& run : runs) document.about.push_back(machine_of(run));
  Table values{{"row", ">published", ">now", ">change"}};
  std::vector<Verdict> verdicts;
  for (const RecheckedRow& row : result.rows) {
    values.rows.push_back({{full_name(row, published), row.then, row.now.empty() ? "-" : row.now,
                            signed_percent(row.change)},
                           row.verdict});
    verdicts.push_back(row.verdict);
  }
  document.tally = verdicts.empty() ? "no value was compared" : "values: " + tally_text(verdicts);
  document.answer = {problem_section(result.problems),
                     list_section("What changed", result.changes)};
  document.details = {{"Values", {}, std::move(values)}};
  if (published.digest.empty()) {
    document.details.push_back(list_section(
        "Notes", {"note: this marker cannot show whether the visible table was edited; publish "
                  "again to get one that can"}));
  }
  return document;
}

std::string recheck_json(const Recheck& result, const Published& published) {
  const auto row_json = [&](const RecheckedRow& row) {
    return OrderedJson{{"name", row.name},
                       {"column", published.heading_of(row.column)},
                       {"published", row.then},
                       {"now", row.now},
                       {"change", or_null(row.change)},
                       {"verdict", name_of(row.verdict)}};
  };
  return json_text({{"verdict", name_of(result.verdict())},
                    {"rows", array_of(result.rows, row_json)},
                    {"problems", array_of(result.problems, problem_json)},
                    {"changes", result.changes},
                    {"unchecked", result.unchecked}});
}

std::vector<std::string> moves_between(const MarkedTable& before, const MarkedTable& after) {
  const auto& later = after.published.columns;
  std::vector<std::string> lines;
  for (std::size_t column = 0; column < before.published.columns.size(); ++column) {
    for (const RecheckedRow& row : printed_rows(before, column, later.at(column))) {
      const std::string name = full_name(row, after.published);
      if (row.now.empty()) {
        lines.push_back(fmt::format("dropped: {}, which is no longer measured or shown", name));
      } else if (row.now != row.then) {
        lines.push_back(fmt::format("moved: {}: {}", name, move_text(row, after)));
      }
    }
    add_machine_changes(before.published.columns[column], later.at(column), lines);
  }
  return lines;
}

}  // namespace umgate
