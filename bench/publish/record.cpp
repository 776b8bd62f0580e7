#include "publish/record.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

#include <umgate/error.hpp>

#include "publish/lesson.hpp"

namespace umgate {
namespace {

using Record = nlohmann::ordered_json;

// Raise it when an older umgate would misread a record or drop a part of it, and go on reading the
// older ones.
constexpr int record_format = 2;

Record record_of(const Column& column) {
  Record record = {
      {"gpu", column.gpu},       {"size", column.size},   {"simulated", column.simulated},
      {"ratios", column.ratios}, {"times", column.times}, {"attributes", column.attributes},
      {"about", column.about}};
  if (!column.label.empty()) record["label"] = column.label;
  return record;
}

Column column_in(const Record& record) {
  Column column{record.value("label", ""), record.at("gpu").get<std::string>(),
                record.at("size").get<std::size_t>(), record.at("simulated").get<bool>()};
  record.at("ratios").get_to(column.ratios);
  column.times = record.value("times", column.times);
  column.attributes = record.value("attributes", column.attributes);
  column.about = record.value("about", column.about);
  return column;
}

// The cells of a table's row, without the padding that a formatter may have added.
std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  std::istringstream stream(line);
  for (std::string cell; std::getline(stream >> std::ws, cell, '|');) {
    cell.erase(cell.find_last_not_of(" \t\r") + 1);
    if (!cell.empty()) cells.push_back(cell);
  }
  return cells;
}

// Takes from a table of format 1 what its record lacks.
void read_visible(Column& column, const std::string& body) {
  std::istringstream lines(body);
  for (std::string line; std::getline(lines, line);) {
    const auto cells = cells_of(line);
    const auto number = [&](std::size_t cell) { return std::strtod(cells[cell].c_str(), nullptr); };
    if (cells.size() == 5 && number(2) > 0) column.times[cells[1]] = number(2);
    if (cells.size() == 4 && number(1) > 0) column.ratios[cells[0]] = number(1);
    if (cells.size() == 2) column.attributes[cells[0]] = cells[1];
  }
  // A table's headings and the rule under them have cells too.
  std::erase_if(column.attributes, [](const auto& cell) {
    return cell.first == "Attribute" || cell.first.find('-') != std::string::npos;
  });
  if (body.find("explicit results") != std::string::npos)
    column.attributes[correctness_row] = "pass";
  for (const auto& [name, words] :
       {std::pair("driver", ", driver"), {"toolkit", ", CUDA"}, {"date", "Measured on"}}) {
    const std::size_t at = body.find(words);
    if (at == std::string::npos) continue;
    std::string& value = column.about[name];
    std::istringstream(body.substr(at + std::string_view(words).size())) >> value;
    value.erase(value.find_last_not_of(",.") + 1);
  }
}

}  // namespace

std::string record_text(const Published& published) {
  Record record = {{"format", record_format},
                   {"tolerance", published.tolerance},
                   {"time_tolerance", published.time_tolerance}};
  if (!published.rows.empty()) record["rows"] = published.rows;
  // The first column has its keys where format 1 had them, for the programs that read those.
  record.update(record_of(published.columns.at(0)));
  for (std::size_t index = 1; index < published.columns.size(); ++index) {
    record["more_columns"].push_back(record_of(published.columns[index]));
  }
  record["digest"] = published.digest;
  if (!published.figure.empty()) record["figure"] = published.figure;
  if (!published.figure_digest.empty()) record["figure_digest"] = published.figure_digest;
  std::string text = record.dump(-1, ' ', true, Record::error_handler_t::replace);
  // A name may hold these, which would end the comment or start a CI command.
  boost::replace_all(text, "--", "-\\u002d");
  boost::replace_all(text, "<", "\\u003c");
  boost::replace_all(text, ">", "\\u003e");
  boost::replace_all(text, "#", "\\u0023");
  return text;
}

Published read_record(std::string_view text, std::string_view body) {
  Published published;
  try {
    const auto record = Record::parse(text);
    const auto format = record.at("format").get<double>();
    if (format != 1 && format != record_format) {
      throw InputError(
          fmt::format("the marker has format {}, and this umgate reads up to format {}", format,
                      record_format));
    }
    record.at("tolerance").get_to(published.tolerance);
    published.time_tolerance = record.value("time_tolerance", published.time_tolerance);
    published.rows = record.value("rows", published.rows);
    published.columns = {column_in(record)};
    for (const Record& column : record.value("more_columns", Record::array())) {
      published.columns.push_back(column_in(column));
    }
    published.digest = record.value("digest", "");
    published.figure = record.value("figure", "");
    published.figure_digest = record.value("figure_digest", "");
    if (format == 1) read_visible(published.columns.front(), std::string(body));
  } catch (const Record::exception& failure) {
    throw InputError(std::string("the marker's record is broken: ") + failure.what());
  }
  const auto positive = [](const auto& row) { return row.second > 0; };
  const auto sound = [&](const Column& column) {
    return std::ranges::all_of(column.ratios, positive) &&
           std::ranges::all_of(column.times, positive);
  };
  const auto [least, most] = std::minmax(published.tolerance, published.time_tolerance);
  if (least <= 0 || most >= 1 || !std::ranges::all_of(published.columns, sound)) {
    throw InputError("the marker's tolerances must lie between 0 and 1, and its values above 0");
  }
  return published;
}

}  // namespace umgate
