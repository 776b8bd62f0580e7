// The measuring process: what Runner starts.

#include "measure/measure.hpp"

#include <umgate/error.hpp>

#include "cli/command.hpp"
#include "cli/judge_setup.hpp"
#include "cli/runner.hpp"
#include "measure/child.hpp"
#include "results/result_writer.hpp"

namespace umgate {
namespace {

struct MeasureOptions : CommonOptions {
  std::size_t bytes = default_size;
  bool calibrating = false;
  bool confirming = false;

  void bind(OptionList& list) {
    list.count("bytes", bytes, {0, 0x1p50}, "");
    list.flag("calibrating", calibrating, "");
    list.flag("confirming", confirming, "");
  }
};

std::string measure_operand(const MeasureOptions& options) {
  const std::string name = options.operands.empty() ? "" : options.operands.front();
  const Declaration* scenario = find_scenario(catalog(), name);
  Settings settings = options.settings;
  settings.size = options.bytes;
  if (scenario == nullptr) return result_text(inspect(settings));
  const Judge judge = options.calibrating ? uncalibrated_judge_from(options) : judge_from(options);
  settings.patient = options.confirming;
  return result_text(measure(
      *scenario, settings, [&](const Attempt& so_far) { return judge.wants_more_rounds(so_far); }));
}

int execute_measure(const MeasureOptions& options) {
  try {
    reply_to_parent(measure_operand(options));
    return 0;
  } catch (const InputError& failure) {
    reply_to_parent(failure.what());
    return exit_bad_input;
  }
}

}  // namespace

Command measure_command() { return make_command({"measure", "", "SCENARIO", ""}, execute_measure); }

}  // namespace umgate
