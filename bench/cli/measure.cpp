// The command that a measuring process runs. Users never type it.

#include <optional>

#include "cli/command.hpp"
#include "cli/judge_setup.hpp"
#include "runner/measuring_process.hpp"

namespace umgate {
namespace {

struct MeasureOptions : CommonOptions {
  bool calibrating = false;
  bool confirming = false;

  void bind(OptionList& list) {
    list.flag("calibrating", calibrating, "");
    list.flag("confirming", confirming, "");
    list.flag("guest", settings.guest, "");
  }
};

int execute_measure(const MeasureOptions& options) {
  Settings settings = options.settings;
  settings.patient = options.confirming;
  Session session(settings);
  std::optional<Judge> judge;
  const auto undecided = [&](const Attempt& so_far) {
    // The other side's bounds are not judged, and it may not know the threshold files' format.
    if (settings.guest) return Words();
    if (!judge)
      judge = options.calibrating ? uncalibrated_judge_from(options) : judge_from(options);
    return judge->arms_for_next_round(so_far);
  };
  serve_parent(
      [&](const std::string& request) { return answer_request(request, session, undecided); });
  return 0;
}

}  // namespace

Command measure_command() { return make_command({"measure", "", "", ""}, execute_measure); }

}  // namespace umgate
