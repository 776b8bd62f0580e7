#include "runner/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "report/text/terminal.hpp"

namespace umgate {

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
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

}  // namespace umgate
