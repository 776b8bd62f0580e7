// The only file that includes Boost.Program_options, whose headers are slow to compile.

#include <fmt/format.h>
#include <unistd.h>
#include <boost/program_options.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <sstream>

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 100;

std::string variable_of(const Option& option) {
  std::string name = "UMGATE_";
  for (const char c : option.name) name += c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return name;
}

const po::value_semantic* semantic_of(const Option& option) {
  if (option.value_name.empty()) {
    return po::bool_switch()->notifier([store = option.store](bool on) {
      if (on) store("");
    });
  }
  if (!option.repeats) {
    return po::value<std::string>()->value_name(option.value_name)->notifier(option.store);
  }
  return po::value<Words>()
      ->value_name(option.value_name)
      ->notifier([store = option.store](const Words& words) {
        for (const auto& word : words) store(word);
      });
}

po::options_description describe(const std::string& title, const std::vector<Option>& options) {
  po::options_description description(title, help_width);
  for (const Option& option : options) {
    description.add_options()(option.name.c_str(), semantic_of(option), option.help.c_str());
  }
  return description;
}

std::string help_section(const std::string& title, std::vector<Option> options) {
  std::erase_if(options, [](const Option& option) { return option.help.empty(); });
  std::ostringstream text;
  if (!options.empty()) text << '\n' << describe(title, options);
  return text.str();
}

// An empty variable counts as unset, since that is what a workflow makes of an input left blank.
std::string option_set_by(const std::vector<Option>& options, const std::string& variable) {
  const auto found = std::ranges::find(options, variable, variable_of);
  if (found == options.end() || !found->from_environment) return "";
  return *std::getenv(variable.c_str()) == '\0' ? "" : found->name;
}

// A misspelt variable would leave the gate weaker than its owner believes. It is no error, since
// scripts have variables of their own with the same prefix.
void warn_of_misspelt_variables(const std::vector<Option>& options) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    for (const Option& option : options) {
      const std::string meant = variable_of(option);
      if (name == meant || name.size() > meant.size() + 1 || edit_distance(name, meant) > 1)
        continue;
      warn("warning: " + unknown_word("variable", name, {meant}));
    }
  }
}

// Stores every value in its field. Returns the options that were on the command line.
std::vector<po::option> store_options(const std::vector<Option>& options, const Words& words,
                                      Words& operands) {
  auto description = describe("", options);
  description.add_options()("operand", po::value(&operands));
  po::positional_options_description positional;
  positional.add("operand", -1);
  try {
    // With no abbreviations, a new option can never change what an old command line means.
    const auto given =
        po::command_line_parser(words)
            .options(description)
            .positional(positional)
            .style(po::command_line_style::unix_style ^ po::command_line_style::allow_guessing)
            .run();
    po::variables_map values;
    po::store(given, values);
    const auto from_variable = [&](const std::string& name) {
      return option_set_by(options, name);
    };
    po::store(po::parse_environment(description, from_variable), values);
    po::notify(values);
    // A variable may be meant for another command, so only the command line can be mistaken.
    for (const Option& option : options) {
      if (!option.needs.empty() && values.count(option.needs) == 0 &&
          std::ranges::count(given.options, option.name, &po::option::string_key) > 0) {
        throw InputError(fmt::format("--{} acts only with --{}", option.name, option.needs));
      }
    }
    return given.options;
  } catch (const po::unknown_option& failure) {
    Words valid;
    for (const Option& option : options) valid.push_back("--" + option.name);
    throw InputError(unknown_word("option", failure.get_option_name(), valid));
  } catch (const po::error& failure) {
    throw InputError(failure.what());
  }
}

}  // namespace

void parse_command_line(const Usage& usage, const OptionList& own, const Words& words,
                        CommonOptions& common) {
  const std::vector<Option> shared = common_option_list(common).options();
  std::vector<Option> all = own.options();
  // A script may pass one --format to every command, so those with one kind of output ignore it.
  if (std::ranges::count(all, "format", &Option::name) == 0) {
    all.push_back({"format", "NAME", "", [](const std::string&) {}});
  }
  all.insert(all.end(), shared.begin(), shared.end());

  for (const auto& given : store_options(all, own.without_passed_through(words), common.operands)) {
    if (std::ranges::count(shared, given.string_key, &Option::name) == 0) continue;
    common.as_given.insert(common.as_given.end(), given.original_tokens.begin(),
                           given.original_tokens.end());
  }
  if (usage.operands.empty() && !common.operands.empty()) {
    throw InputError(
        fmt::format("'{}' takes no operand, and got '{}'", usage.name, common.operands.front()));
  }
  if (!usage.summary.empty()) warn_of_misspelt_variables(shared);
  complete(common);
}

std::string help_text(const Usage& usage, const OptionList& own, const Words& shared_names) {
  CommonOptions defaults;
  std::vector<Option> shared = common_option_list(defaults).options();
  std::erase_if(shared,
                [&](const Option& one) { return std::ranges::count(shared_names, one.name) == 0; });
  return fmt::format(
      "Usage: umgate {} [OPTION...] {}\n\n{}.\n\nExample:\n  {}\n{}{}", usage.name, usage.operands,
      usage.summary, usage.example, help_section("Options", own.options()),
      help_section("Shared options, each also a variable such as UMGATE_RESULTS", shared));
}

}  // namespace umgate
