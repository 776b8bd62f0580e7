#include "publish/markers.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>

#include <algorithm>
#include <cctype>
#include <vector>

#include <umgate/error.hpp>

#include "publish/record.hpp"
#include "report/text/escape.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

constexpr std::string_view begin_word = "umgate:begin";
constexpr std::string_view end_word = "umgate:end";
constexpr std::string_view quote_word = "data-umgate";
constexpr std::string_view quote_start = "<span data-umgate=\"";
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

// Follows CommonMark's fenced code blocks line by line, in lists and block quotes too.
class Fences {
 public:
  bool inside(std::string_view line) {
    const std::size_t indent = std::min(line.find_first_not_of(" \t>"), line.size());
    const auto depth = std::ranges::count(line.substr(0, indent), '>');
    const auto rest = trimmed(line.substr(indent));
    // A block ends with the quote or the list item that holds it.
    if (depth < depth_ || (!rest.empty() && indent + deepest_indent < column_)) open_ = {};
    if (!open_.empty()) {
      if (depth == depth_ && indent <= column_ + deepest_indent && rest.starts_with(open_) &&
          rest.find_first_not_of(open_.front()) == std::string_view::npos) {
        open_ = {};
      }
      return true;
    }
    // A fence may open on the line of a list item's bullet or number.
    const std::size_t column = line.find_first_not_of(" \t>-+*.)0123456789");
    if (column == std::string_view::npos) return false;
    const char sign = line[column];
    if ((sign != '`' && sign != '~') ||
        (column > indent && line[column - 1] != ' ' && line[column - 1] != '>'))
      return false;
    const std::size_t after = std::min(line.find_first_not_of(sign, column), line.size());
    if (after - column < 3 || (sign == '`' && line.find('`', after) != std::string_view::npos))
      return false;
    open_ = line.substr(column, after - column);
    depth_ = std::ranges::count(line.substr(0, column), '>');
    column_ = column == indent && column <= deepest_indent && depth_ == 0 ? 0 : column;
    return true;
  }

 private:
  std::string_view open_;
  std::size_t column_ = 0;
  std::ptrdiff_t depth_ = 0;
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

// The line with its code spans blanked out, since a marker that is shown as code is none.
std::string without_code(std::string_view line) {
  std::string text(line);
  const auto run_at = [&](std::size_t at) {
    return std::min(text.find_first_not_of('`', at), text.size()) - at;
  };
  for (std::size_t open = text.find('`'); open != std::string::npos;) {
    const std::size_t length = run_at(open);
    std::size_t close = text.find('`', open + length);
    while (close != std::string::npos && run_at(close) != length) {
      close = text.find('`', close + run_at(close));
    }
    if (close != std::string::npos)
      text.replace(open, close + length - open, close + length - open, ' ');
    open = text.find('`', open + length);
  }
  return text;
}

// `at` is where `quote_word` stands in the page. The value may run over the end of its line.
Quote quote_at(std::string_view page, std::size_t at, const std::string& place) {
  const std::size_t tag = page.rfind('<', at);
  const std::size_t tag_end = page.find("\">", at);
  const std::size_t end = page.find('<', at);
  if (tag_end >= end || end == std::string_view::npos || !page.substr(end).starts_with("</span>") ||
      tag == std::string_view::npos || !page.substr(tag).starts_with(quote_start) ||
      std::ranges::count(page.substr(at, end - at), '\n') > 1) {
    throw InputError(
        fmt::format("{}: write a value's marker as {}ROW\"></span>, with nothing in "
                    "it but the value",
                    place, quote_start));
  }
  auto name = page.substr(tag + quote_start.size(), tag_end - tag - quote_start.size());
  Quote quote{place, tag_end + 2, std::string(page.substr(tag_end + 2, end - tag_end - 2))};
  if (const auto sign = name.find('@'); sign != std::string_view::npos) {
    quote.column = name.substr(sign + 1);
    name = name.substr(0, sign);
  }
  if (const auto sign = name.find(':'); sign != std::string_view::npos) {
    quote.table = name.substr(0, sign);
    name.remove_prefix(sign + 1);
  }
  quote.row = name;
  return quote;
}

// Also adds to `quotes` those that stand outside code and outside the tables.
std::vector<Marker> find_markers(std::string_view page, const fs::path& path,
                                 std::vector<Quote>& quotes) {
  std::string_view text = page;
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
    const bool code = fences.inside(line);
    const auto marker = code ? std::nullopt : marker_on(line, path, number);
    if (!marker) {
      const std::string prose =
          code || found.size() % 2 == 1 ? "" : boost::to_lower_copy(without_code(line));
      for (auto at = prose.find(quote_word); at != std::string::npos;
           at = prose.find(quote_word, at + 1)) {
        // HTML allows other spellings of the attribute, and those are refused rather than missed.
        const auto start = static_cast<std::size_t>(line.data() - page.data()) + at;
        if (!trimmed(page.substr(start + quote_word.size()), " \t\r\n").starts_with('=')) continue;
        quotes.push_back(quote_at(page, start, fmt::format("{}:{}", path.string(), number)));
      }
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

std::string marked_block(const std::string& name, Published published, const std::string& body) {
  published.digest = digest_of(body);
  return fmt::format("<!-- {} {}{} -->\n\n{}\n<!-- {} -->", begin_word,
                     name.empty() ? "" : name + ' ', record_text(published), body, end_word);
}

std::string quoted_value(const Published& published, const Quote& quote) {
  const auto column = published.column_named(quote.column);
  return column ? markdown(published.columns[*column].text_of(quote.row)) : "";
}

MarkedPage::MarkedPage(std::string text, const fs::path& path)
    : text_(std::move(text)), path_(path) {
  std::vector<Quote> quotes;
  const auto markers = find_markers(text_, path, quotes);
  for (std::size_t index = 0; index < markers.size(); index += 2) {
    const Marker& first = markers[index];
    MarkedTable& table = tables_.emplace_back();
    table.name = first.name;
    table.place = fmt::format("{}:{}", path.string(), first.line);
    table.start = static_cast<std::size_t>(first.whole.data() - text_.data());
    table.end = static_cast<std::size_t>(markers[index + 1].whole.data() - text_.data());
    const std::size_t after = table.start + first.whole.size();
    const auto body = std::string_view(text_).substr(after, table.end - after);
    table.digest = digest_of(body);
    try {
      if (!first.record.empty()) table.published = read_record(first.record, body);
    } catch (const InputError& failure) {
      refuse_lesson(path, first.line, failure.what());
    }
  }
  for (Quote& quote : quotes) {
    const auto index = index_of(quote.table);
    if (!index) {
      throw InputError(
          fmt::format("{}: name one of the page's tables before the row, as in {}{}:{}\">",
                      quote.place, quote_start, tables_.back().name, quote.row));
    }
    tables_[*index].quotes.push_back(std::move(quote));
  }
}

MarkedPage MarkedPage::read(const fs::path& path) { return {read_file(path, lesson_limit), path}; }

std::optional<std::size_t> MarkedPage::index_of(const std::string& name) const {
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    if (tables_[index].name == name || (name.empty() && tables_.size() == 1)) return index;
  }
  return std::nullopt;
}

const MarkedTable& MarkedPage::table(const std::string& name) const {
  if (const auto index = index_of(name)) return tables_[*index];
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

MarkedPage MarkedPage::with(const MarkedTable& table, const std::string& block) const {
  // The last marker stays as its author wrote it, indent and all.
  std::string lines = block.substr(0, block.rfind('\n') + 1);
  if (text_[text_.find('\n', table.start) - 1] == '\r') boost::replace_all(lines, "\n", "\r\n");
  std::string text =
      text_.substr(0, table.start) + lines + text_.substr(text_.rfind('\n', table.end) + 1);
  const MarkedTable written = MarkedPage(text, path_).table(table.name);
  // From the last one, so that the others stay where they were found.
  for (auto quote = written.quotes.rbegin(); quote != written.quotes.rend(); ++quote) {
    const std::string value = quoted_value(written.published, *quote);
    if (value.empty() || digest_of(value) == digest_of(quote->text)) continue;
    text.replace(quote->start, quote->text.size(), value);
  }
  return {text, path_};
}

}  // namespace umgate
