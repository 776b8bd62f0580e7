#include "support/name_filter.hpp"

#include <regex.h>

#include <array>
#include <memory>

#include <umgate/error.hpp>

namespace umgate {
namespace {

// The C library's matcher is used because std::regex overflows the stack on a long name.
class Expression {
 public:
  explicit Expression(const std::string& text) {
    const int code = regcomp(&compiled_, text.c_str(), REG_EXTENDED | REG_NOSUB);
    if (code == 0) return;
    std::array<char, 128> cause{};
    regerror(code, &compiled_, cause.data(), cause.size());
    throw InputError("'" + text + "' is not a regular expression: " + cause.data());
  }
  Expression(const Expression&) = delete;
  Expression& operator=(const Expression&) = delete;
  ~Expression() { regfree(&compiled_); }

  [[nodiscard]] bool is_in(const std::string& name) const {
    return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  regex_t compiled_{};
};

}  // namespace

std::function<bool(const std::string&)> name_filter(const std::string& expression) {
  const bool negated = expression.starts_with('-');
  const auto compiled = std::make_shared<const Expression>(expression.substr(negated ? 1 : 0));
  return [=](const std::string& name) { return compiled->is_in(name) != negated; };
}

}  // namespace umgate
