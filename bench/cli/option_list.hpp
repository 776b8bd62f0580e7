#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/files.hpp"

namespace umgate {

using Words = std::vector<std::string>;

/// One option of a command line, bound to the field that receives its value.
struct Option {
  /// Without the leading dashes.
  std::string name;
  /// What the help calls the value. It is empty for a switch.
  std::string value_name;
  /// Empty to leave the option out of the help.
  std::string help;
  /// Converts one value and stores it in the field. Throws InputError for a bad one.
  std::function<void(const std::string&)> store;
  bool repeats = false;
  /// Whether UMGATE_<NAME> gives the value when the command line does not.
  bool from_environment = false;
  /// The option without which this one would do nothing, if there is one.
  std::string needs = {};
};

/// The least and the greatest value that an option accepts.
struct Limits {
  double least;
  double most;
};

/// The options of one command. Each function binds an option to a field, which must outlive the
/// list. The value that a field has when it is bound is its default, and the help shows it.
class OptionList {
 public:
  /// For a type that has no function below.
  Option& add(Option option) { return options_.emplace_back(std::move(option)); }

  Option& flag(const char* name, bool& field, const std::string& help);

  /// `Text` is std::string, fs::path, or an optional of either.
  template <typename Text>
  Option& text(const char* name, const char* value_name, Text& field, const std::string& help) {
    return add({name, value_name, with_default(help, field),
                [&field](const std::string& word) { field = word; }});
  }

  /// A repeatable option. Each value is split at any of `separators`, and empty items are dropped.
  Option& list(const char* name, const char* value_name, Words& field, const std::string& help,
               const char* separators = "");

  /// `Count` is std::size_t or an optional of it.
  template <typename Count>
  Option& count(const char* name, Count& field, Limits limits, const std::string& help) {
    return add({name, "N", with_default(help, field),
                [=, &field](const std::string& word) { field = to_count(name, word, limits); }});
  }

  /// `Number` is double or an optional of it.
  template <typename Number>
  Option& number(const char* name, const char* value_name, Number& field, Limits limits,
                 const std::string& help) {
    return add({name, value_name, with_default(help, field),
                [=, &field](const std::string& word) { field = to_number(name, word, limits); }});
  }

  /// Takes 0.1 or 10%, and refuses a bare 10. `Number` is double or an optional of it.
  template <typename Number>
  Option& fraction(const char* name, Number& field, Limits limits, const std::string& help) {
    return add({name, "FRACTION", with_default(help, field),
                [=, &field](const std::string& word) { field = to_fraction(name, word, limits); }});
  }

  /// Binds `--format` to one of `choices`, the first by default. A choice is usually the function
  /// that writes the format, or an enumerator.
  template <typename Choice>
  void format(Choice& field, std::vector<std::pair<std::string, Choice>> choices) {
    field = choices.front().second;
    Words names;
    names.reserve(choices.size());
    for (const auto& choice : choices) names.push_back(choice.first);
    add_format(names, [&field, choices = std::move(choices)](std::size_t index) {
      field = choices[index].second;
    });
  }

  /// Collects the words that start with `prefix` as they are, for a library to parse.
  void pass_through(const char* prefix, Words& field) { passed_through_ = {prefix, &field}; }

  [[nodiscard]] const std::vector<Option>& options() const { return options_; }

  /// Moves the words that pass through to their field, and returns the others.
  [[nodiscard]] Words without_passed_through(const Words& words) const;

 private:
  void add_format(const Words& names, std::function<void(std::size_t)> choose);

  static double to_number(const char* name, const std::string& word, Limits limits);
  static double to_fraction(const char* name, const std::string& word, Limits limits);
  static std::size_t to_count(const char* name, const std::string& word, Limits limits);

  static std::string with_default(const std::string& help, const std::string& value);
  static std::string with_default(const std::string& help, double value);
  static std::string with_default(const std::string& help, std::size_t value);
  template <typename Value>
  static std::string with_default(const std::string& help, const std::optional<Value>& /*unset*/) {
    return help;
  }

  std::vector<Option> options_;
  std::pair<std::string, Words*> passed_through_;
};

/// The items of `text` between any of `separators`, without the empty ones.
Words split_list(const std::string& text, const char* separators);

}  // namespace umgate
