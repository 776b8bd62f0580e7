#include "replay.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>

#include "clock.hpp"
#include "diagnostics.hpp"

namespace umgate::simulator {
namespace {

// Rows that share a time are the rounds of one process. They take turns at about a round's pace.
constexpr double round_seconds = 0.01;

struct Recording {
  std::map<double, std::vector<Slowdowns>> rounds_from;
  double start = 0;
};

using Column = double Slowdowns::*;

Column column_named(const std::string& name) {
  const std::pair<const char*, Column> columns[] = {
      {"pinned-in", &Slowdowns::pinned_in},       {"pinned-out", &Slowdowns::pinned_out},
      {"pinned-both", &Slowdowns::pinned_both},   {"kernel-in", &Slowdowns::kernel_in},
      {"kernel-out", &Slowdowns::kernel_out},     {"pageable-in", &Slowdowns::pageable_in},
      {"pageable-out", &Slowdowns::pageable_out}, {"memory-latency", &Slowdowns::memory_latency},
  };
  std::vector<std::string> names;
  for (const auto& [known, column] : columns) {
    if (name == known) return column;
    names.emplace_back(known);
  }
  unknown_name("column of a replay", name, names);
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream text(line);
  for (std::string cell; std::getline(text, cell, ',');) cells.push_back(cell);
  return cells;
}

double number_in(const std::string& text, const std::string& where) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0' || !std::isfinite(value) || value < 0) {
    bad_setting(where + ": '" + text + "' is not a number of 0 or more");
  }
  return value;
}

// A column that the file lacks follows the plain copy in its direction, as it would on one link.
Slowdowns read_round(const std::vector<Column>& columns, const std::vector<std::string>& cells,
                     const std::string& where) {
  Slowdowns round{0, 0, 0, 0, 0, 1, 1, 1};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    round.*columns[i] = number_in(cells[i + 1], where);
    if (round.*columns[i] == 0) bad_setting(where + ": a slowdown cannot be 0");
  }
  const auto default_to = [](double& factor, double other) {
    factor = factor > 0 ? factor : other;
  };
  default_to(round.pinned_in, 1);
  default_to(round.pinned_out, round.pinned_in);
  default_to(round.pinned_both, std::max(round.pinned_in, round.pinned_out));
  default_to(round.kernel_in, round.pinned_in);
  default_to(round.kernel_out, round.pinned_out);
  return round;
}

Recording read_recording() {
  const std::string path = setting("UMGATE_SIM_REPLAY", "");
  if (path.empty()) return {};
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || !line.starts_with("seconds,")) {
    bad_setting(path + ": cannot read a header that starts with 'seconds,'");
  }
  std::vector<Column> columns;
  for (const auto& name : cells_of(line.substr(line.find(',') + 1))) {
    columns.push_back(column_named(name));
  }
  Recording recording;
  recording.start = number_in(setting("UMGATE_SIM_REPLAY_START", "0"), "UMGATE_SIM_REPLAY_START");
  for (int number = 2; std::getline(file, line); ++number) {
    const std::string where = path + ":" + std::to_string(number);
    const auto cells = cells_of(line);
    if (cells.size() != columns.size() + 1) bad_setting(where + ": not one cell for each column");
    recording.rounds_from[number_in(cells[0], where)].push_back(read_round(columns, cells, where));
  }
  if (recording.rounds_from.size() < 2 || !recording.rounds_from.contains(0)) {
    bad_setting(path + ": needs a row at 0 seconds, and a later one to mark its end");
  }
  return recording;
}

}  // namespace

const Slowdowns& replayed() {
  static constexpr Slowdowns none;
  const auto& [rounds_from, start] = lasting<Recording, read_recording>();
  if (rounds_from.empty()) return none;
  const double time = std::fmod(host_time() + start, rounds_from.rbegin()->first);
  const auto& [from, rounds] = *std::prev(rounds_from.upper_bound(time));
  return rounds[static_cast<std::size_t>((time - from) / round_seconds) % rounds.size()];
}

}  // namespace umgate::simulator
