// The measuring process: what Runner starts.

#include "measure/measure.hpp"

#include <umgate/error.hpp>

#include "cli/runner.hpp"
#include "measure/child.hpp"
#include "results/result_writer.hpp"

namespace umgate {
namespace {

std::string measure_operand(const Arguments& arguments) {
  const std::string name = arguments.operands().empty() ? "" : arguments.operands().front();
  const Declaration* scenario = find_scenario(catalog(), name);
  Settings settings = settings_from(arguments);
  if (scenario == nullptr) return result_text(inspect(settings));
  const Judge judge =
      arguments.has("calibrating") ? uncalibrated_judge_from(arguments) : judge_from(arguments);
  settings.patient =
      arguments.has("confirming") || (arguments.has("calibrating") && !arguments.has("rounds"));
  return result_text(measure(
      *scenario, settings, [&](const Attempt& so_far) { return judge.wants_more_rounds(so_far); }));
}

int execute_measure(const Arguments& arguments) {
  try {
    reply_to_parent(measure_operand(arguments));
    return 0;
  } catch (const InputError& failure) {
    reply_to_parent(failure.what());
    return exit_bad_input;
  }
}

}  // namespace

Command measure_command() {
  return {"measure",      "", "SCENARIO", "", {{"calibrating", "", ""}, {"confirming", "", ""}}, {},
          execute_measure};
}

}  // namespace umgate
