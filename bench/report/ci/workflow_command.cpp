#include "report/ci/workflow_command.hpp"

#include <fmt/format.h>

#include "report/text/escape.hpp"
#include "report/text/terminal.hpp"

namespace umgate {

// `inert` spells out the line ends, which the runner would otherwise need encoded too.
std::string workflow_command(const char* level, std::string_view title, const std::string& text,
                             bool simulated) {
  const std::string whole = fmt::format("umgate{}: {}", simulated ? " (simulated)" : "", title);
  // The log shows the message alone, so it carries the mark as well.
  return fmt::format("::{} title={}::{}{}\n", level, percent_encoded(inert(whole), "%:,"),
                     simulated ? "SIMULATED: " : "", percent_encoded(inert(text), "%"));
}

}  // namespace umgate
