#include "support/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace umgate {
namespace {

bool same_letter(char one, char other) {
  return std::tolower(static_cast<unsigned char>(one)) ==
         std::tolower(static_cast<unsigned char>(other));
}

}  // namespace

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, to[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string unknown_word(std::string_view kind, std::string_view word,
                         const std::vector<std::string>& valid) {
  // The distance takes quadratic time and a word from a file may be of any length, so it is cut.
  const auto distance = [&](std::string_view candidate) {
    return edit_distance(word.substr(0, 200), candidate.substr(0, 200));
  };
  const auto nearest = std::ranges::min_element(valid, {}, distance);
  return fmt::format("unknown {} '{}'{}", kind, word,
                     nearest == valid.end() ? "" : fmt::format("; did you mean '{}'?", *nearest));
}

}  // namespace umgate
