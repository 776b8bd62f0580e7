#include "cli/option_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>

#include <umgate/error.hpp>

#include "support/formatting.hpp"

namespace umgate {
namespace {

// Nobody means a margin of 200% by "2", so from here on a bare fraction is a forgotten % sign.
constexpr double surely_percent = 2;

// NaN unless the whole word is a number, so that every test of a range fails on it.
double number_in(std::string_view word) {
  double value = NAN;
  const char* end = word.data() + word.size();
  return std::from_chars(word.data(), end, value).ptr == end ? value : NAN;
}

bool within_limits(double value, Limits limits) {
  return value >= limits.least && value <= limits.most;
}

}  // namespace

Words split_list(const std::string& text, const char* separators) {
  Words items;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start) items.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return items;
}

Option& OptionList::flag(const char* name, bool& field, const std::string& help) {
  return add({name, "", help, [&field](const std::string&) { field = true; }});
}

Option& OptionList::list(const char* name, const char* value_name, Words& field,
                         const std::string& help, const char* separators) {
  const auto append = [&field, separators](const std::string& word) {
    for (auto& item : split_list(word, separators)) field.push_back(std::move(item));
  };
  return add({name, value_name, help, append, true});
}

void OptionList::add_format(const Words& names, std::function<void(std::size_t)> choose) {
  const auto store = [names, choose = std::move(choose)](const std::string& word) {
    const auto found = std::ranges::find(names, word);
    if (found == names.end()) {
      throw InputError(fmt::format("--format '{}' is not one of {}", word, join(names)));
    }
    choose(static_cast<std::size_t>(found - names.begin()));
  };
  add({"format", "NAME", with_default(join(names), names.front()), store}).from_environment = true;
}

Words OptionList::without_passed_through(const Words& words) const {
  const auto& [prefix, field] = passed_through_;
  Words others;
  for (const auto& word : words) {
    (field != nullptr && word.starts_with(prefix) ? *field : others).push_back(word);
  }
  return others;
}

double OptionList::to_number(const char* name, const std::string& word, Limits limits) {
  const double value = number_in(word);
  if (within_limits(value, limits)) return value;
  throw InputError(fmt::format("--{} '{}' is not a number from {} to {}", name, word, limits.least,
                               limits.most));
}

double OptionList::to_fraction(const char* name, const std::string& word, Limits limits) {
  const bool percent = word.ends_with('%');
  const double value = percent ? number_in(word.substr(0, word.size() - 1)) / 100 : number_in(word);
  const bool too_large = !percent && (value >= surely_percent || value > limits.most);
  if (too_large && within_limits(value / 100, limits)) {
    throw InputError(fmt::format("--{0} '{1}' would mean {2:g}%; write {1}% or {3:g}", name, word,
                                 value * 100, value / 100));
  }
  if (too_large || !within_limits(value, limits)) {
    throw InputError(fmt::format("--{} '{}' is not from {:g}% to {:g}%; write it as 10% or 0.1",
                                 name, word, limits.least * 100, limits.most * 100));
  }
  return value;
}

std::size_t OptionList::to_count(const char* name, const std::string& word, Limits limits) {
  const double value = to_number(name, word, limits);
  if (value != std::floor(value))
    throw InputError(fmt::format("--{} must be a whole number", name));
  return static_cast<std::size_t>(value);
}

std::string OptionList::with_default(const std::string& help, const std::string& value) {
  return value.empty() || help.empty() ? help : fmt::format("{} (default {})", help, value);
}

std::string OptionList::with_default(const std::string& help, double value) {
  return with_default(help, fmt::format("{:g}", value));
}

std::string OptionList::with_default(const std::string& help, std::size_t value) {
  return with_default(help, std::to_string(value));
}

}  // namespace umgate
