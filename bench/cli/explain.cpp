#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/verdict_output.hpp"
#include "report/text/explanation.hpp"
#include "report/text/text_printer.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

int execute_explain(const CommonOptions& options) {
  if (options.operands.empty()) {
    throw InputError(
        "name a scenario, a group, an arm, a ratio or a verdict; umgate list has some");
  }
  // Joined, so that the verdict "not measured" needs no quotes.
  print(sections_text(explanation_of(join(options.operands, " "), catalog()), view_from(options)));
  return 0;
}

}  // namespace

Command explain_command() {
  return make_command(
      {"explain", "Say what a scenario, arm, ratio or verdict means, and what moves it", "NAME",
       "umgate explain cold/upload"},
      execute_explain);
}

}  // namespace umgate
