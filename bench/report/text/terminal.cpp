#include "report/text/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <functional>

namespace umgate {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

// The last place up to `limit` where `text` may be cut, so that what follows is a whole character.
std::size_t character_start(std::string_view text, std::size_t limit) {
  while (limit > 0 && continues_character(text[limit])) --limit;
  return limit;
}

// The last space up to `limit` at which a line may end, or 0. A line that starts with one of these
// signs could be a workflow command, a list item or the rule under a heading.
std::size_t last_break(std::string_view text, std::size_t limit) {
  constexpr std::string_view signs = " :-+=1";
  for (std::size_t at = std::min(limit, text.size() - 2); at > 0; --at) {
    if (text[at] != ' ') continue;
    const std::string_view next = text.substr(at + 1);
    const bool harmless = (next.starts_with("--") && next.size() > 2 &&
                           std::isalpha(static_cast<unsigned char>(next[2])) != 0) ||
                          (next[0] == '1' && next.size() > 2 && next[2] != ' ');
    if (harmless || signs.find(next[0]) == std::string_view::npos) return at;
  }
  return 0;
}

// Where to cut a word that is longer than `limit`. A C++ name is not cut just before its "::".
std::size_t cut_in_word(std::string_view text, std::size_t limit) {
  std::size_t at = limit;
  while (at > limit / 2 && (text[at] == ':' || continues_character(text[at]))) --at;
  return at;
}

// In code points.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, std::not_fn(continues_character)));
}

// The bytes of the character that `text` starts with, or 0 if it is not valid UTF-8 or would not
// show as itself: a control, a line separator, a change of direction, or one that XML forbids.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  unsigned code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((static_cast<unsigned char>(next) & 0xC0U) != 0x80U) return 0;
    code = code << 6U | (static_cast<unsigned char>(next) & 0x3FU);
  }
  const auto within = [&](unsigned low, unsigned high) { return code >= low && code <= high; };
  const unsigned least = length == 2 ? 0xA0 : (length == 3 ? 0x800 : 0x10000);
  const bool hidden = within(0x2028, 0x202E) || within(0x2066, 0x2069) || within(0xD800, 0xDFFF) ||
                      within(0xFFFE, 0xFFFF);
  return within(least, 0x10FFFF) && !hidden ? length : 0;
}

}  // namespace

std::string inert(std::string_view text) {
  std::string line;
  for (std::size_t at = 0; at < text.size();) {
    const auto rest = text.substr(at);
    // Nearly all text is of this kind, and a long history has megabytes of it.
    if (const char c = text[at]; c >= ' ' && c <= '~' && c != ':' && c != '#' && c != '<') {
      line += text[at++];
      continue;
    }
    // GitHub obeys "::" at the start of a line and "##[" anywhere. CTest obeys two kinds of tag.
    const bool command =
        (rest.starts_with("::") &&
         std::ranges::none_of(line, [](unsigned char c) { return std::isgraph(c) != 0; })) ||
        rest.starts_with("##[") || rest.starts_with("<CTest") || rest.starts_with("<Dart");
    const std::size_t length = command ? 0 : printable_length(rest);
    if (length == 0) line += fmt::format("\\x{:02x}", static_cast<unsigned char>(rest.front()));
    line += rest.substr(0, length);
    at += std::max<std::size_t>(length, 1);
  }
  return line;
}

std::string clipped(std::string_view text, std::size_t length) {
  if (text.size() <= length) return std::string(text);
  return std::string(text.substr(0, character_start(text, length - 1))) + "…";
}

std::vector<std::string> wrapped(std::string_view text, std::size_t columns, std::size_t indent,
                                 bool break_words) {
  std::vector<std::string> lines;
  std::string margin;
  while (margin.size() + text.size() > columns) {
    const std::size_t room = columns - margin.size();
    std::size_t end = last_break(text, room);
    const std::size_t gap = end == 0 ? 0 : 1;
    if (end == 0 && !break_words) break;
    if (end == 0) end = cut_in_word(text, room);
    lines.push_back(margin + std::string(text.substr(0, end)));
    text.remove_prefix(end + gap);
    margin.assign(indent, ' ');
  }
  lines.push_back(margin + std::string(text));
  return lines;
}

std::string painted(Verdict verdict, bool colour) {
  if (!colour || judged_nothing(verdict)) return std::string(name_of(verdict));
  const int code = is_red(verdict) ? 31 : (verdict == Verdict::inconclusive ? 33 : 32);
  return fmt::format("\x1b[1;{}m{}\x1b[0m", code, name_of(verdict));
}

TextTable::TextTable(std::vector<std::string> headings) {
  for (auto& heading : headings) {
    right_.push_back(heading.starts_with('>'));
    if (right_.back()) heading.erase(0, 1);
  }
  add(std::move(headings));
}

void TextTable::add(std::vector<std::string> cells, std::string last) {
  for (auto& cell : cells) cell = inert(cell);
  rows_.push_back({std::move(cells), std::move(last)});
}

std::string TextTable::text() const {
  std::vector<std::size_t> widths(right_.size());
  for (const Row& row : rows_) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), width_of(row.cells[i]));
    }
  }
  std::string text;
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const std::string padding(widths[i] - width_of(row.cells[i]), ' ');
      line += (right_[i] ? padding + row.cells[i] : row.cells[i] + padding) + "  ";
    }
    line += row.last;
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace umgate
