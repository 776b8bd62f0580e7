#pragma once

#include <optional>
#include <string>

namespace umgate {

/// The time that a run may spend on waiting for a slow spell of the host to pass. The pauses count,
/// and so does the measuring between them. Times are in seconds; on the simulator they are virtual.
class Patience {
 public:
  /// `spent` is what earlier tests of the same run have used.
  explicit Patience(double budget, double spent = 0) : budget_(budget), spent_(spent) {}

  [[nodiscard]] bool is_spent() const { return spent_ >= budget_; }

  /// Says that it is waiting because of `reason`, and pauses. No GPU is locked meanwhile. Call it
  /// only while the patience is not spent, and call `charge` after measuring again.
  void pause(const std::string& reason);

  /// Spends the time since the last pause began or the last charge, and returns it.
  double charge();

 private:
  double budget_;
  double spent_;
  double next_pause_ = 1;
  double uncharged_since_ = 0;
  std::optional<double> spent_when_told_;
};

}  // namespace umgate
