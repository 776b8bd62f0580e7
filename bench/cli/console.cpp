#include "cli/console.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include <umgate/error.hpp>

#include "report/text/terminal.hpp"

namespace umgate {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

}  // namespace

void print(std::string_view text) {
  show_progress("");
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(std::string("cannot write the output: ") + std::strerror(errno));
  }
}

void warn(std::string_view message) {
  show_progress("");
  // Later lines, such as the TOML parser's excerpt, get a margin too. Otherwise a CI system could
  // take text from a user's file for a workflow command.
  for (const char* prefix = "umgate: "; !message.empty(); prefix = "      | ") {
    const std::size_t end = std::min(message.find('\n'), message.size());
    std::fprintf(stderr, "%s%s\n", prefix, inert(message.substr(0, end)).c_str());
    message.remove_prefix(std::min(end + 1, message.size()));
  }
}

void show_progress(std::string_view text) {
  if (is_terminal(STDERR_FILENO)) std::fprintf(stderr, "\r\x1b[K%s", inert(text).c_str());
}

bool use_colour() { return is_terminal(STDOUT_FILENO) && variable("NO_COLOR").empty(); }

}  // namespace umgate
