#pragma once

#include <optional>
#include <string>

#include "model/result.hpp"
#include "runner/run_options.hpp"

namespace umgate {

/// The program that `--against` names. It may be an umgate of any version, or a script around one.
class OtherProgram {
 public:
  /// Asks the program what it can do. `options` must outlive this. Throws InputError if the program
  /// cannot be started.
  explicit OtherProgram(const RunOptions& options);

  /// Why it cannot be used at all, if so.
  [[nodiscard]] const std::optional<ChildEnd>& failure() const { return failure_; }
  [[nodiscard]] const Words& scenarios() const { return scenarios_; }
  [[nodiscard]] bool takes_turns() const { return takes_turns_; }

  /// "the other side, PROGRAM", for messages.
  [[nodiscard]] std::string title() const;

  /// The command of a process that takes turns by sample.
  [[nodiscard]] Words guest_command() const;

  /// Measures as `own` does, in a process that has the GPU to itself. It uses `umgate run`, which
  /// every version has. The result's status says how that went, and `end` how the process ended.
  [[nodiscard]] Attempt measure_alone(const Attempt& own, ChildEnd& end) const;

 private:
  [[nodiscard]] Words command(const Words& words) const;

  const RunOptions* options_;
  std::optional<ChildEnd> failure_;
  Words scenarios_;
  bool takes_turns_ = false;
};

}  // namespace umgate
