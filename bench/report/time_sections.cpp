// What histories and fleets say alike about the past.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/grouped_lines.hpp"
#include "report/labels.hpp"
#include "report/sections.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// Amounts that differ by less than this share are taken for one.
constexpr double alike = 0.1;

// The day alone, unless that would not tell the date from `other`.
std::string moment_text(const std::string& date, const std::string& other) {
  if (!seconds_of(date)) return date.empty() ? "an undated run" : date;
  const std::string day = day_of(date);
  return other.starts_with(day) && date != day ? day + ' ' + date.substr(day.size() + 1, 8) : day;
}

std::string arm_title(const LevelChange& change) {
  return change.arm + (change.against.empty() ? "" : " against " + change.against) +
         size_suffix(change.size);
}

std::string blame_text(const LevelChange& change, const View& view) {
  constexpr std::array<std::string_view, 3> of_driver = {fact::driver, fact::library,
                                                         fact::driver_cuda};
  std::vector<std::string> causes;
  if (!change.driver.empty()) causes.push_back("driver " + change.driver);
  for (const auto& [key, before, after] : change.with) {
    if (key == fact::gpu_uuid) {
      causes.insert(causes.begin(), "another card");
    } else if (change.driver.empty() || std::ranges::count(of_driver, key) == 0) {
      causes.push_back(fmt::format("{} {}", key, after));
    }
  }
  if (!causes.empty()) return ", with " + first_few(causes, names_shown(view));
  if (change.meanwhile.empty()) return "; nothing changed with it";
  return "; " + first_few(change.meanwhile, names_shown(view)) +
         " changed meanwhile, which may be unrelated";
}

// One slow part moves many arms, which then share a line.
bool one_event(const LevelChange& one, const LevelChange& other) {
  if (one.gradual != other.gradual || one.change * other.change < 0) return false;
  if (!one.gradual) return one.from == other.from && one.to == other.to;
  // The ends of a drift are less sure than its size.
  return one.overlaps(other.from, other.to) &&
         (one.part == other.part || std::abs(one.change / other.change - 1) < alike);
}

std::string event_text(std::vector<LevelChange> event, const View& view) {
  // Arms that lost about as much keep the suite's order, which begins with the plainest.
  const auto amount = [](const LevelChange& one) { return std::abs(std::log1p(one.change)); };
  const double most = amount(std::ranges::max(event, {}, amount));
  std::ranges::stable_partition(event, [&](auto& one) { return amount(one) > (1 - alike) * most; });
  const LevelChange& lead = event.front();
  const std::string from = moment_text(lead.from, lead.to);
  const std::string to = moment_text(lead.to, lead.from);
  std::vector<std::string> others;
  for (auto other = event.begin() + 1; other != event.end(); ++other) {
    add_once(others,
             fmt::format("{} {}", arm_title(*other), percent_text(std::abs(other->change))));
  }
  return fmt::format(
      "{}: {} {} {} {} {}{}{}", arm_title(lead), slowdown_text(1 + lead.change),
      lead.gradual ? "gradually from" : "between", from, lead.gradual ? "to" : "and", to,
      blame_text(lead, view),
      others.empty() ? "" : "; also " + first_few(others, view.verbose ? others.size() : 3));
}

std::vector<std::string> life_lines(const MachineLife& life, const View& view) {
  std::vector<std::vector<LevelChange>> events;
  const auto& changes = life.history.changes;
  const bool one_size = std::ranges::all_of(
      changes, [&](const LevelChange& change) { return change.size == changes.front().size; });
  for (LevelChange change : changes) {
    // A size is only named to tell changes apart.
    if (one_size) change.size = default_size;
    const auto event =
        std::ranges::find_if(events, [&](auto& known) { return one_event(known.front(), change); });
    (event == events.end() ? events.emplace_back() : *event).push_back(change);
  }
  std::vector<std::string> lines;
  lines.reserve(events.size());
  for (auto& event : events) lines.push_back(event_text(std::move(event), view));
  if (life.history.link_noise) {
    lines.push_back(fmt::format("the link is too noisy to date a change of less than {}",
                                percent_text(*life.history.link_noise)));
  }
  if (!life.new_card.empty()) {
    lines.push_back("the card was replaced by " + day_of(life.new_card) +
                    (life.calibrated.empty() ? "; calibrate the new one" : ""));
  }
  return lines;
}

}  // namespace

Section level_change_section(const Report& report, const View& view) {
  GroupedLines grouped;
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < report.lives.size(); ++index) {
    lines = life_lines(report.lives[index], view);
    for (const auto& line : lines) grouped.add(line, report.labels[index]);
  }
  return list_section("Changes over time",
                      report.kind == Report::Kind::fleet ? grouped.lines(view) : lines);
}

Section trend_section(std::string heading, const Trend& trend, std::size_t most) {
  Table table{{"ratio"}};
  const std::string& first = trend.dates.front();
  const bool one_day = trend.dates.back().starts_with(day_of(first));
  for (const std::string& date : trend.dates) {
    const std::string text = moment_text(date, one_day ? first : "");
    table.headings.push_back(
        '>' + (one_day && seconds_of(date) ? text.substr(text.find(' ') + 1) : text));
  }
  auto rows = trend.rows;
  if (rows.size() > most) {
    std::ranges::stable_sort(rows, std::greater(), &Trend::Row::swing);
    rows.resize(most);
    heading += fmt::format(", the {} that moved most", most);
  }
  for (const Trend::Row& row : rows) {
    auto& cells = table.rows.emplace_back(Table::Row{{title_of(row.key)}}).cells;
    for (const Estimate& level : row.levels) {
      cells.push_back(level.samples == 0 ? "-" : number_text(level.value));
    }
  }
  return {std::move(heading), {}, std::move(table)};
}

}  // namespace umgate
