#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/settings.hpp"
#include "model/result.hpp"

namespace umgate {

struct Gpu;
struct Stage;

/// The arms for which more rounds could still change the verdict on what has been measured so far.
using Undecided = std::function<std::vector<std::string>(const Attempt&)>;

/// Ends a turn with a text, and returns the runner's next word. See turns.hpp.
using Turn = std::function<std::string(const std::string& text)>;

/// Measures scenarios in this process, one after another. It reads the machine's facts once. From
/// its first measurement on it holds the GPU's lock, because the process then has a CUDA context,
/// which another umgate would take for a neighbour.
///
/// `measure` and `inspect` return a skip or an error in the result's status, and throw only for bad
/// usage.
class Session {
 public:
  explicit Session(Settings settings);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Returns an attempt with one process in it. After any status but `complete` the driver's state
  /// is unknown, and the process should measure nothing more. With `turn`, the runner chooses each
  /// sample and when to stop.
  Attempt measure(const Declaration& scenario, std::size_t size, const Undecided& undecided,
                  const Turn& turn = {});

  /// Reads the facts of the machine, without making a CUDA context.
  Inspection inspect();

  /// Checks the scenario's needs, locks its GPUs and makes the first one current. Throws Skip.
  void reserve(const Declaration& scenario);

  /// The same, and runs its body, for a caller that takes the samples itself. The stage must not
  /// outlive the session.
  std::unique_ptr<Stage> set_up(const Declaration& scenario, std::size_t size);

 private:
  struct Machine;

  Machine& machine();
  const Gpu& admit(const Declaration& scenario);
  std::unique_ptr<Stage> set_up_with(const Gpu& second, const Declaration& scenario,
                                     std::size_t size, bool in_turns = false);
  void measure_on_gpu(const Declaration& scenario, const Undecided& undecided, const Turn& turn,
                      Attempt& attempt);

  Settings settings_;
  std::unique_ptr<Machine> machine_;
};

/// Whether a scenario may be measured in a process that measures others too.
bool may_share_process(const Declaration& scenario);

/// How the scenario would be skipped, if the settings and an earlier look at the machine already
/// tell. It makes no CUDA call. With an empty `machine`, only the settings count. If that look
/// found no GPU or a broken one, its status is the scenario's.
std::optional<OwnResult> foreseen_skip(const Declaration& scenario, const Settings& settings,
                                       const OwnResult& machine);

}  // namespace umgate
