#include "results/json_scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include <umgate/error.hpp>

namespace umgate {
namespace {

constexpr int json_depth_limit = 32;

// The index of the quote that closes the string opened at `start`, or the text's end.
std::size_t string_end(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2U : 1U;
  return std::min(at, text.size());
}

bool is_key(std::string_view text, std::size_t closing_quote) {
  const std::size_t next = text.find_first_not_of(" \t\r\n", closing_quote + 1);
  return next != std::string_view::npos && text[next] == ':';
}

// Older versions of Google Benchmark wrote these in lower case.
std::size_t non_finite_length(std::string_view rest) {
  for (const std::string_view word :
       {"NaN", "-NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf"}) {
    if (rest.starts_with(word)) return word.size();
  }
  return 0;
}

}  // namespace

std::vector<std::size_t> scan_benchmark_json(std::string& text, const fs::path& path) {
  const std::string_view source = text;
  std::vector<std::size_t> entry_lines;
  std::vector<std::string_view> entry_keys;
  std::string mended;
  std::size_t copied = 0;
  std::size_t line = 1;
  int depth = 0;
  bool in_benchmarks = false;
  for (std::size_t at = 0; at < source.size(); ++at) {
    const char c = source[at];
    if (c == '"') {
      const std::size_t start = std::exchange(at, string_end(source, at));
      const auto word = source.substr(start, at + 1 - start);
      if (depth == 1) in_benchmarks = word == R"("benchmarks")" && is_key(source, at);
      if (depth == 1 && in_benchmarks && !entry_lines.empty()) {
        throw InputError(fmt::format("{}:{}: {} stands twice; keep each run in a file of its own",
                                     path.string(), line, word));
      }
      if (depth == 3 && in_benchmarks && is_key(source, at)) {
        if (std::ranges::count(entry_keys, word) > 0) {
          throw InputError(
              fmt::format("{}:{}: {} stands twice in one entry", path.string(), line, word));
        }
        if (word == R"("name")" || word == R"("real_time")" || word == R"("time_unit")")
          entry_keys.push_back(word);
      }
    } else if (c == '\n') {
      ++line;
    } else if (c == '{' || c == '[') {
      if (depth == 2 && in_benchmarks) {
        entry_lines.push_back(line);
        entry_keys.clear();
      }
      if (++depth > json_depth_limit) {
        throw InputError(
            fmt::format("{}:{}: nested more than {} deep", path.string(), line, json_depth_limit));
      }
    } else if (c == '}' || c == ']') {
      --depth;
    } else if (depth > 0 && (c == 'N' || c == 'I' || c == 'n' || c == 'i' || c == '-')) {
      if (const std::size_t length = non_finite_length(source.substr(at))) {
        mended.append(source.substr(copied, at - copied)).append("null");
        copied = at + length;
        at = copied - 1;
      }
    }
  }
  if (copied > 0) text = mended.append(source.substr(copied));
  return entry_lines;
}

}  // namespace umgate
