#include "runner/benchmark_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <string_view>
#include <utility>

#include <umgate/error.hpp>

#include "support/formatting.hpp"

namespace umgate {
namespace {

// Most repetitions this short fit into one time slice, and so escape a busy neighbour.
constexpr double repetition_seconds = 0.0005;
constexpr std::size_t least_repetitions = 9;

// nvbench keeps each sample's time itself, so its turn only has to end.
constexpr const char* nvbench_state_seconds = "0.1";

// A longer filter would exceed the limits of std::regex.
constexpr std::size_t longest_filter = 16000;

std::string exact_filter(const Words& names) {
  Words escaped;
  for (const std::string& name : names) {
    std::string& text = escaped.emplace_back();
    for (const char c : name) {
      if (std::string_view(".[\\()*+?{|^$").find(c) != std::string_view::npos) text += '\\';
      text += c;
    }
  }
  return "^(" + join(escaped, "|") + ")$";
}

}  // namespace

BenchmarkProgram::BenchmarkProgram(std::string path, Words arguments, fs::path log, double timeout)
    : path_(std::move(path)),
      arguments_(std::move(arguments)),
      log_(std::move(log)),
      timeout_(timeout) {
  if (path_.find('/') == std::string::npos && fs::is_regular_file(path_)) path_ = "./" + path_;
  if (call({"--help"}).timed_out)
    throw Error(fmt::format("{} --help: timed out after {} s", path_, timeout_));
  help_ = printed();
}

void BenchmarkProgram::take_turn(std::size_t turn, const Words& selectors,
                                 const fs::path& output) const {
  const ChildEnd end = call(help_.find("--jsonbin") != std::string::npos
                                ? nvbench_words(selectors, output)
                                : google_benchmark_words(turn, selectors, output));
  if (end.exit_code == 0 && fs::exists(output) && !fs::is_empty(output)) return;
  constexpr std::size_t tail_length = 600;
  std::string tail = printed();
  if (tail.size() > tail_length) tail.erase(0, tail.find('\n', tail.size() - tail_length) + 1);
  const std::string last_words = fmt::format("; {} has what it printed\n{}", log_.string(), tail);
  if (end.exit_code != 0)
    throw Error(fmt::format("{}: {} in turn {}{}", path_, end.description, turn, last_words));
  throw InputError(path_ +
                   " wrote no results: it is no Google Benchmark or nvbench program, or its "
                   "arguments select nothing" +
                   last_words);
}

ChildEnd BenchmarkProgram::call(Words words) const {
  const Descriptor log(open(log_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!log) throw Error(log_.string() + ": cannot be written: " + std::strerror(errno));
  words.insert(words.begin(), path_);
  return Child(std::move(words), timeout_, log.get(), {}, {}).finish();
}

// Only the end, since a program may print without limit.
std::string BenchmarkProgram::printed() const {
  constexpr std::uintmax_t most = 1U << 16U;
  const std::uintmax_t size = fs::file_size(log_);
  std::string text(std::min(size, most), '\0');
  std::ifstream(log_)
      .seekg(static_cast<std::streamoff>(size - text.size()))
      .read(text.data(), static_cast<std::streamsize>(text.size()));
  return text;
}

// Of a flag that is given twice the last counts, so the user's arguments can lengthen a turn.
Words BenchmarkProgram::google_benchmark_words(std::size_t turn, const Words& selectors,
                                               const fs::path& output) const {
  // Versions before 1.8 refuse a unit, and later ones ask for it.
  const char* unit = help_.find("<float>s") != std::string::npos ? "s" : "";
  // Turns grow while noise keeps an entry undecided, which also bounds the number of files.
  Words words = {fmt::format("--benchmark_min_time={}{}", repetition_seconds, unit),
                 fmt::format("--benchmark_repetitions={}", std::max(least_repetitions, turn / 4))};
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  words.insert(words.end(), {"--benchmark_out=" + output.string(), "--benchmark_out_format=json"});
  const std::string filter = exact_filter(selectors);
  if (!selectors.empty() && filter.size() <= longest_filter)
    words.push_back("--benchmark_filter=" + filter);
  return words;
}

// An option applies to all benchmarks only if it comes before the first that is named.
Words BenchmarkProgram::nvbench_words(const Words& selectors, const fs::path& output) const {
  Words words = {"--timeout", nvbench_state_seconds, "--json", output.string()};
  words.insert(words.end(), arguments_.begin(), arguments_.end());
  // The user's own choice may set axes for each benchmark, which naming it again would lose.
  const bool chosen = std::ranges::any_of(
      arguments_, [](const std::string& word) { return word == "-b" || word == "--benchmark"; });
  if (chosen || std::ranges::count(selectors, "") > 0) return words;
  for (const std::string& name : selectors) words.insert(words.end(), {"--benchmark", name});
  return words;
}

}  // namespace umgate
