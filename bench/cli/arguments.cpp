#include "cli/arguments.hpp"

#include <fmt/format.h>
#include <boost/program_options.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>

#include <umgate/error.hpp>

#include "support/formatting.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

namespace po = boost::program_options;
using Words = std::vector<std::string>;

const std::vector<Option>& shared_options() {
  static const std::vector<Option> options = {
      {"device", "GPU", "CUDA ordinal, UUID or PCI address (default 0)"},
      {"thresholds", "FILE|DIR", "a file to apply as it is, or a folder to search; repeatable",
       true},
      {"results", "DIR", "where run folders go (default umgate-results)"},
      {"strict", "", "no GPU is an error, and a neighbour makes a run inconclusive"},
      {"require", "LIST", "fail unless these groups, or a calibration, judged something", true},
      {"managed-limit", "SIZE", "most managed memory to hold; 0 for none (default: half of free)"},
      {"size", "LIST", "bytes a buffer, as 4MiB; a list makes a sweep (default 64 MiB)", true},
      {"format", "NAME", "the output's format"},
      {"gpu", "NAME", "the GPU's name, for results that give none"},
      {"machine", "NAME", "key calibrations by this name and the GPU's, not by UUID"},
      {"time-limited", "", "time what can be timed where concurrentManagedAccess is 0"},
      {"allow-oversubscription", "", "run the scenario that fills the GPU; it can hang a card"},
      {"rounds", "N", "the fewest rounds in a process (default 10)"},
      {"max-time", "SECONDS", "stop adding rounds to an undecided process (default 4)"},
      {"wait", "SECONDS", "how long to wait for a busy GPU (default 60)"},
      {"timeout", "SECONDS", "kill a measuring process after this long (default 300)"},
      {"no-hold", "", "never hold the stream: for sanitizers and debuggers, not for verdicts"},
  };
  return options;
}

std::string variable_of(const Option& option) {
  std::string name = "UMGATE_";
  for (const char c : option.name) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

po::options_description describe(const std::string& title, const std::vector<Option>& options) {
  po::options_description description(title, 100);
  for (const Option& option : options) {
    const po::value_semantic* semantic = nullptr;
    if (option.value.empty()) {
      semantic = po::bool_switch();
    } else if (option.repeats) {
      semantic = po::value<Words>()->value_name(option.value);
    } else {
      semantic = po::value<std::string>()->value_name(option.value);
    }
    description.add_options()(option.name.c_str(), semantic, option.help.c_str());
  }
  return description;
}

// An empty variable is an unset one: that is what a workflow makes of an input left blank.
std::string option_of(const std::vector<Option>& options, const std::string& variable) {
  const auto found = std::ranges::find(options, variable, variable_of);
  if (found == options.end() || *std::getenv(variable.c_str()) == '\0') return "";
  const bool shared = std::ranges::count(shared_options(), found->name, &Option::name) > 0;
  return shared || found->variable ? found->name : "";
}

po::variables_map parse(const std::vector<Option>& options, const Words& words) {
  auto description = describe("", options);
  description.add_options()("operand", po::value<Words>());
  po::positional_options_description positional;
  positional.add("operand", -1);
  po::variables_map values;
  try {
    // With no abbreviations, a new option can never change what an old command line means.
    po::store(
        po::command_line_parser(words)
            .options(description)
            .positional(positional)
            .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
            .run(),
        values);
    const auto from_variable = [&](const std::string& name) { return option_of(options, name); };
    po::store(po::parse_environment(description, from_variable), values);
  } catch (const po::unknown_option& failure) {
    Words valid;
    for (const Option& option : options) valid.push_back("--" + option.name);
    throw InputError(unknown_word("option", failure.get_option_name(), valid));
  } catch (const po::error& failure) {
    throw InputError(failure.what());
  }
  return values;
}

}  // namespace

Arguments::Arguments(const Command& command, const Words& words, fs::path shipped)
    : shipped_(std::move(shipped)) {
  std::vector<Option> options = shared_options();
  options.insert(options.end(), command.options.begin(), command.options.end());
  const po::variables_map parsed = parse(options, words);
  if (parsed.count("operand") > 0) operands_ = parsed["operand"].as<Words>();
  if (command.operands.empty() && !operands_.empty()) {
    throw InputError(
        fmt::format("'{}' takes no operand, and got '{}'", command.name, operands_[0]));
  }
  for (const Option& option : options) {
    const po::variable_value& value = parsed[option.name];
    if (value.empty()) continue;
    if (option.value.empty()) {
      if (value.as<bool>()) values_[option.name] = {};
    } else {
      values_[option.name] = option.repeats ? value.as<Words>() : Words{value.as<std::string>()};
    }
  }
  if (command.formats.empty()) return;
  format_ = text("format", command.formats.front());
  if (std::ranges::count(command.formats, format_) == 0) {
    throw InputError(fmt::format("--format '{}' is not one of {}", format_, join(command.formats)));
  }
}

std::string Arguments::text(const std::string& name, const std::string& absent) const {
  return has(name) ? values_.at(name).back() : absent;
}

Words Arguments::list(const std::string& name, const char* separators) const {
  Words items;
  if (!has(name)) return items;
  for (const std::string& value : values_.at(name)) {
    for (std::size_t start = 0; start < value.size();) {
      const std::size_t end = std::min(value.find_first_of(separators, start), value.size());
      if (end > start) items.push_back(value.substr(start, end - start));
      start = end + 1;
    }
  }
  return items;
}

double Arguments::number(const std::string& name, double absent, double least, double most) const {
  if (!has(name)) return absent;
  const std::string word = text(name);
  double value = NAN;
  const char* end = std::from_chars(word.data(), word.data() + word.size(), value).ptr;
  if (end != word.data() + word.size() || !(value >= least && value <= most)) {
    throw InputError(
        fmt::format("--{} '{}' is not a number from {} to {}", name, word, least, most));
  }
  return value;
}

std::size_t Arguments::count(const std::string& name, std::size_t absent, std::size_t least,
                             std::size_t most) const {
  const double value = number(name, static_cast<double>(absent), static_cast<double>(least),
                              static_cast<double>(most));
  if (value != std::floor(value)) throw InputError("--" + name + " must be a whole number");
  return static_cast<std::size_t>(value);
}

Words Arguments::shared_words(const Words& except) const {
  Words words;
  for (const Option& option : shared_options()) {
    if (!has(option.name) || std::ranges::count(except, option.name) > 0) continue;
    if (option.value.empty()) words.push_back("--" + option.name);
    for (const auto& value : values_.at(option.name)) {
      words.insert(words.end(), {"--" + option.name, value});
    }
  }
  return words;
}

std::string help_text(const Command& command) {
  std::ostringstream text;
  text << fmt::format("Usage: umgate {} [OPTION...] {}\n\n{}.\n\nExample:\n  {}\n\n", command.name,
                      command.operands, command.summary, command.example);
  if (!command.formats.empty()) text << "Formats: " << join(command.formats) << "\n\n";
  if (!command.options.empty()) text << describe("Options", command.options) << '\n';
  text << describe("Shared options, each also a variable such as UMGATE_MANAGED_LIMIT",
                   shared_options());
  return text.str();
}

}  // namespace umgate
