#include "publish/markers.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <vector>

#include <umgate/error.hpp>

#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::string_view begin_word = "umgate:begin";
constexpr std::string_view end_word = "umgate:end";
constexpr std::size_t lesson_limit = 16U << 20U;
// Four spaces make a code block.
constexpr std::size_t deepest_indent = 3;

std::string_view trimmed(std::string_view text, std::string_view blanks = " \t\r") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

[[noreturn]] void refuse_lesson(const fs::path& path, std::size_t line, const std::string& cause) {
  throw InputError(fmt::format(
      "{0}:{1}: {2}. The file needs these two lines, in this order, where the table goes:\n"
      "<!-- {3} -->\n<!-- {4} -->\nGive each further table a name, as in <!-- {3} NAME -->",
      path.string(), line, cause, begin_word, end_word));
}

// Follows CommonMark's fenced code blocks, line by line.
class Fences {
 public:
  bool inside(std::string_view line) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (!open_.empty()) {
      const auto rest = trimmed(line);
      if (indent <= column_ + deepest_indent && rest.starts_with(open_) &&
          rest.find_first_not_of(open_.front()) == std::string_view::npos) {
        open_ = {};
      }
      return true;
    }
    // A fence may open on the line of a list item's bullet or number.
    const std::size_t column = line.find_first_not_of(" -+*.)0123456789");
    if (indent > deepest_indent || column == std::string_view::npos) return false;
    const char sign = line[column];
    if ((sign != '`' && sign != '~') || (column > 0 && line[column - 1] != ' ')) return false;
    const std::size_t after = std::min(line.find_first_not_of(sign, column), line.size());
    if (after - column < 3 || (sign == '`' && line.find('`', after) != std::string_view::npos))
      return false;
    open_ = line.substr(column, after - column);
    column_ = column == indent ? 0 : column;
    return true;
  }

 private:
  std::string_view open_;
  std::size_t column_ = 0;
};

struct Marker {
  bool begins;
  std::size_t line;
  /// The comment, within the file's text.
  std::string_view whole;
  std::string_view name;
  std::string_view record;
};

// Nothing if the line is no marker.
std::optional<Marker> marker_on(std::string_view line, const fs::path& path, std::size_t number) {
  const auto whole = trimmed(line, " \r");
  if (line.find_first_not_of(' ') > deepest_indent || !whole.starts_with("<!--"))
    return std::nullopt;
  const std::size_t close = whole.find("-->", 4);
  const auto inside = trimmed(whole.substr(4, close - 4));
  const auto word = inside.substr(0, inside.find_first_of(" \t{"));
  if (word != begin_word && word != end_word) return std::nullopt;
  if (close == std::string_view::npos || !trimmed(whole.substr(close + 3)).empty()) {
    refuse_lesson(path, number, "a marker must be one whole line, which ends in -->");
  }
  const auto rest = trimmed(inside.substr(word.size()));
  const auto name = rest.substr(0, rest.find_first_of(" \t{"));
  if (word == begin_word && !name.empty() && !is_table_name(name)) {
    refuse_lesson(path, number, fmt::format("'{}' cannot be a table's name", name));
  }
  return Marker{word == begin_word, number, whole.substr(0, close + 3), name,
                trimmed(rest.substr(name.size()))};
}

// Refuses a marker that does not fit after those before it. They alternate, starting with a begin.
void check_order(const std::vector<Marker>& found, const Marker& marker, const fs::path& path,
                 const std::string& ignored) {
  if (found.empty() && !marker.begins) {
    refuse_lesson(path, marker.line,
                  fmt::format("{} comes before any {}{}", end_word, begin_word, ignored));
  }
  for (const Marker& earlier : found) {
    const bool repeats = &earlier == &found.back() && earlier.begins == marker.begins;
    const bool same_name = earlier.begins && marker.begins && earlier.name == marker.name;
    if (!repeats && !same_name) continue;
    refuse_lesson(path, marker.line,
                  fmt::format("a second {} marker; the first is on line {}",
                              marker.begins ? begin_word : end_word, earlier.line));
  }
}

std::vector<Marker> find_markers(std::string_view text, const fs::path& path) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Marker> found;
  Fences fences;
  std::string ignored;
  std::size_t number = 0;
  do {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    ++number;
    if (line.find('\0') != std::string_view::npos) {
      refuse_lesson(path, number, "this is not UTF-8 text; save the file as UTF-8");
    }
    const auto marker = fences.inside(line) ? std::nullopt : marker_on(line, path, number);
    if (!marker) {
      if (line.find(found.size() % 2 == 0 ? begin_word : end_word) != std::string_view::npos) {
        ignored = fmt::format(" (the one on line {} is in code, or not alone on its line)", number);
      }
      continue;
    }
    check_order(found, *marker, path, ignored);
    found.push_back(*marker);
    ignored.clear();
  } while (!text.empty());
  if (found.empty())
    refuse_lesson(path, number, fmt::format("no {} marker was found{}", begin_word, ignored));
  if (found.back().begins) {
    refuse_lesson(path, found.back().line,
                  fmt::format("no {} follows this marker{}", end_word, ignored));
  }
  return found;
}

Published read_record(const Marker& marker, const fs::path& path) {
  Published published;
  try {
    const auto record = nlohmann::json::parse(marker.record);
    if (record.at("format").get<double>() != marker_format) {
      refuse_lesson(path, marker.line,
                    fmt::format("the marker has format {}, and this umgate reads format {}",
                                record.at("format").dump(), marker_format));
    }
    record.at("tolerance").get_to(published.tolerance);
    record.at("gpu").get_to(published.gpu);
    record.at("size").get_to(published.size);
    record.at("simulated").get_to(published.simulated);
    record.at("ratios").get_to(published.ratios);
    published.digest = record.value("digest", "");
    published.figure = record.value("figure", "");
    published.figure_digest = record.value("figure_digest", "");
  } catch (const nlohmann::json::exception& failure) {
    refuse_lesson(path, marker.line,
                  std::string("the marker's record is broken: ") + failure.what());
  }
  if (!(published.tolerance > 0 && published.tolerance < 1) ||
      std::ranges::any_of(published.ratios, [](auto& ratio) { return ratio.second <= 0; })) {
    refuse_lesson(path, marker.line,
                  "the marker's tolerance must lie between 0 and 1, and its ratios above 0");
  }
  return published;
}

}  // namespace

bool is_table_name(std::string_view name) {
  bool after_word = false;
  for (const char c : name) {
    const bool word = std::isalnum(static_cast<unsigned char>(c)) != 0;
    if (!word && !(after_word && (c == '-' || c == '_' || c == '.'))) return false;
    after_word = word;
  }
  return after_word;
}

std::string digest_of(std::string_view visible) {
  boost::crc_32_type checksum;
  while (!visible.empty()) {
    const auto line = visible.substr(0, visible.find('\n'));
    visible.remove_prefix(std::min(line.size() + 1, visible.size()));
    // The rule under a table's headings is as long as a formatter likes.
    if (line.find_first_not_of("|-: \t\r") == std::string_view::npos) continue;
    for (const char c : line) {
      const auto byte = static_cast<unsigned char>(c);
      if (std::isspace(byte) == 0 && c != '\\') checksum.process_byte(byte);
    }
  }
  return fmt::format("{:08x}", checksum.checksum());
}

std::string marked_block(const std::string& name, const Published& published,
                         const std::string& body) {
  nlohmann::ordered_json record = {
      {"format", marker_format}, {"tolerance", published.tolerance}, {"gpu", published.gpu},
      {"size", published.size},  {"simulated", published.simulated}, {"ratios", published.ratios}};
  record["digest"] = digest_of(body);
  if (!published.figure.empty()) record["figure"] = published.figure;
  if (!published.figure_digest.empty()) record["figure_digest"] = published.figure_digest;
  std::string text = record.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  // A GPU's or a figure's name may hold these, which would end the comment or start a CI command.
  boost::replace_all(text, "--", "-\\u002d");
  boost::replace_all(text, "<", "\\u003c");
  boost::replace_all(text, ">", "\\u003e");
  boost::replace_all(text, "#", "\\u0023");
  return fmt::format("<!-- {} {}{} -->\n\n{}\n<!-- {} -->", begin_word,
                     name.empty() ? "" : name + ' ', text, body, end_word);
}

MarkedPage::MarkedPage(std::string text, const fs::path& path)
    : text_(std::move(text)), path_(path) {
  const auto markers = find_markers(text_, path);
  for (std::size_t index = 0; index < markers.size(); index += 2) {
    const Marker& first = markers[index];
    MarkedTable& table = tables_.emplace_back();
    table.name = first.name;
    table.place = fmt::format("{}:{}", path.string(), first.line);
    if (!first.record.empty()) table.published = read_record(first, path);
    table.start = static_cast<std::size_t>(first.whole.data() - text_.data());
    table.end = static_cast<std::size_t>(markers[index + 1].whole.data() - text_.data());
    const std::size_t body = table.start + first.whole.size();
    table.digest = digest_of(std::string_view(text_).substr(body, table.end - body));
  }
}

MarkedPage MarkedPage::read(const fs::path& path) { return {read_file(path, lesson_limit), path}; }

const MarkedTable& MarkedPage::table(const std::string& name) const {
  const auto found = std::ranges::find(tables_, name, &MarkedTable::name);
  if (found != tables_.end()) return *found;
  if (name.empty() && tables_.size() == 1) return tables_.front();
  std::vector<std::string> names;
  for (const MarkedTable& table : tables_) add_once(names, table.name);
  if (name.empty()) {
    throw InputError(fmt::format("{}: has several tables; choose one with --name: {}",
                                 path_.string(), join(names)));
  }
  throw InputError(
      fmt::format("{}: has no table named '{}'{}. Put these two lines where it goes:\n<!-- {} {} "
                  "-->\n<!-- {} -->",
                  path_.string(), name, names.empty() ? "" : ", only " + join(names), begin_word,
                  name, end_word));
}

std::string MarkedPage::with(const MarkedTable& table, const std::string& block) const {
  // The last marker stays as its author wrote it, indent and all.
  std::string lines = block.substr(0, block.rfind('\n') + 1);
  if (text_[text_.find('\n', table.start) - 1] == '\r') boost::replace_all(lines, "\n", "\r\n");
  return text_.substr(0, table.start) + lines + text_.substr(text_.rfind('\n', table.end) + 1);
}

}  // namespace umgate
