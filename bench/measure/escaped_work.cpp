#include "measure/escaped_work.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "support/formatting.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

constexpr int escape_trials = 11;

// Waiting for an idle GPU takes a few microseconds, and a tail of under a tenth hides little.
constexpr double idle_wait = 10e-6;
constexpr double tolerated_tail = 0.1;

// Queueing the smallest kernel takes the host a few times as long as it takes the GPU to run it,
// and any call into CUDA takes longer than `least_call`.
constexpr double most_queueing = 30;
constexpr double least_call = 2e-6;
// How far one reading of an empty stream may be from the next, and the most that it may be.
constexpr double event_jitter = 1e-6;
constexpr double longest_empty_reading = 20e-6;

bool outlasts_clock(const ClockedRun& run) {
  return run.afterwards > idle_wait + tolerated_tail * run.timed;
}

bool dwarfs(double held, double busy) {
  return held > least_call + most_queueing * std::max(busy, 0.0);
}

// The second test needs a reading of the empty stream, so the first spares ordinary arms that.
bool leaves_stream_idle(const ClockedRun& run, const EscapeTrials& trials) {
  return dwarfs(run.held, run.timed - longest_empty_reading) &&
         dwarfs(run.held, run.timed - trials.empty_reading() - event_jitter);
}

// Work that is still running ends by itself during a pause. A wait that is slow for another reason
// is just as slow after one. Runs with and without a pause take turns, so that both meet any noise.
std::optional<std::string> find_running_work(const ClockedRun& first, const EscapeTrials& trials,
                                             bool on_stream) {
  if (!outlasts_clock(first)) return std::nullopt;
  ClockedRun least = first;
  std::vector<double> after_pause;
  for (int trial = 0; trial < escape_trials; ++trial) {
    const ClockedRun run = trials.run(0);
    if (!outlasts_clock(run)) return std::nullopt;
    if (run.afterwards < least.afterwards) least = run;
    after_pause.push_back(trials.run(least.afterwards).afterwards);
  }
  if (median(after_pause) > least.afterwards / 2) return std::nullopt;
  return fmt::format(
      "the clock stopped at {}, and the GPU went on working for {}. {}", time_text(least.timed),
      time_text(least.afterwards),
      on_stream ? "The work is on another stream: time that one with time_on(stream, action), or "
                  "let the timed stream wait_for it"
                : "Synchronize before the timing ends, or declare the arm Part::calls if the time "
                  "to queue the work is what you mean");
}

// An action that waits for its work on another stream leaves nothing running. But it takes long,
// while the held stream gets next to nothing to do.
std::optional<std::string> find_finished_work(const ClockedRun& first, const EscapeTrials& trials) {
  if (!leaves_stream_idle(first, trials)) return std::nullopt;
  double held = first.held;
  std::vector<double> timed = {first.timed};
  for (int trial = 0; trial < escape_trials; ++trial) {
    const ClockedRun run = trials.run(0);
    held = std::min(held, run.held);
    timed.push_back(run.timed);
    if (!leaves_stream_idle({.timed = median(timed), .held = held}, trials)) return std::nullopt;
  }
  if (!dwarfs(held, median(timed) - trials.empty_reading())) return std::nullopt;
  return fmt::format(
      "the action took {}, and the clock on its stream read {}. If the work is on another stream, "
      "time that one with time_on(stream, action). If it is the host's, use time_on_host, or move "
      "it to prepare",
      time_text(held), time_text(median(timed)));
}

}  // namespace

bool may_have_escaped(const ClockedRun& run, const EscapeTrials& trials) {
  return outlasts_clock(run) || leaves_stream_idle(run, trials);
}

std::optional<std::string> find_escape(const ClockedRun& first, const EscapeTrials& trials,
                                       bool on_stream) {
  auto running = find_running_work(first, trials, on_stream);
  return running ? running : find_finished_work(first, trials);
}

}  // namespace umgate
