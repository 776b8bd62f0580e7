#include "support/toml_comments.hpp"

#include <boost/algorithm/string/trim.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <vector>

namespace umgate {
namespace {

// A line that has a key or starts a table, with the comments that belong to it.
struct CommentedLine {
  /// The table and the key, without spaces or quotes. Empty after the last such line.
  std::string place;
  std::string code;
  std::string above;
  std::string beside;
};

// The first '#' that is not in quotes, or the end.
std::size_t comment_start(const std::string& line) {
  std::istringstream rest(line);
  std::string skipped;
  for (char c = 0; rest >> c;) {
    if (c == '#') return static_cast<std::size_t>(rest.tellg()) - 1;
    if (c == '"' || c == '\'') rest.unget() >> std::quoted(skipped, c, c == '"' ? '\\' : '\0');
  }
  return line.size();
}

std::vector<CommentedLine> commented_lines(const std::string& text, const std::string& except) {
  std::vector<CommentedLine> lines(1);
  std::istringstream stream(text);
  std::string table;
  for (std::string line; std::getline(stream, line);) {
    const std::size_t start = comment_start(line);
    std::string comment = boost::trim_right_copy(line.substr(start));
    if (comment.starts_with(except)) comment.clear();
    std::string key = line.substr(0, std::min(start, line.find('=')));
    std::erase_if(key, [](char c) { return c <= ' ' || c > '~' || c == '"' || c == '\''; });
    CommentedLine& next = lines.back();
    if (key.empty()) {
      if (!comment.empty()) next.above += comment + '\n';
      continue;
    }
    if (key.starts_with('[')) table = key;
    next = {table + key, line.substr(0, start), next.above, comment};
    lines.emplace_back();
  }
  return lines;
}

}  // namespace

std::string with_comments_of(const std::string& old_text, const std::string& text,
                             const std::string& except) {
  auto old = commented_lines(old_text, except);
  std::string merged;
  for (const CommentedLine& line : commented_lines(text, except)) {
    if (line.place.empty()) continue;
    if (line.code.starts_with('[')) merged += '\n';
    const auto same = std::ranges::find(old, line.place, &CommentedLine::place);
    if (same == old.end()) {
      merged += line.code + '\n';
      continue;
    }
    merged += same->above + line.code + (same->beside.empty() ? "" : "  " + same->beside) + '\n';
    old.erase(same);
  }
  for (const CommentedLine& gone : old) {
    merged += gone.above + (gone.beside.empty() ? "" : gone.beside + '\n');
  }
  return merged;
}

}  // namespace umgate
