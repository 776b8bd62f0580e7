#pragma once

// Finds GPU work that an arm starts and its clock does not see. CUDA cannot list the work of
// streams that umgate does not know, so the evidence is time. Noise on the host only ever adds
// time, so an escape must show in every one of several runs, and one clean run acquits the arm.

#include <functional>
#include <optional>
#include <string>

namespace umgate {

/// What one run of an arm shows, in seconds.
struct ClockedRun {
  /// What the arm's clock counted.
  double timed = 0;
  /// The host's time in the action while its stream was held; or 0.
  double held = 0;
  /// How long the GPU took to become idle after the clock had stopped; or 0 if that is allowed.
  double afterwards = 0;
};

/// How the search runs the arm and its clock.
struct EscapeTrials {
  /// Runs the arm again, and waits this long after the clock stops before it looks at the GPU.
  std::function<ClockedRun(double pause)> run;
  /// What a held stream's clock reads with no work on it.
  std::function<double()> empty_reading;
};

/// Whether a run is reason enough for `find_escape`. It costs nothing for nearly every arm.
bool may_have_escaped(const ClockedRun& run, const EscapeTrials& trials);

/// Runs the arm again until it is acquitted, or else says what escapes and how to mend that.
std::optional<std::string> find_escape(const ClockedRun& first, const EscapeTrials& trials,
                                       bool on_stream);

}  // namespace umgate
