#pragma once

#include <optional>
#include <string>
#include <vector>

#include <umgate/arms.hpp>
#include <umgate/scenario.hpp>

#include "cuda/stream_clock.hpp"
#include "model/result.hpp"

namespace umgate {

/// Takes single samples of a scenario's arms.
class Sampler {
 public:
  /// Runs the scenario's body, and checks that it built the arms that it declared.
  Sampler(const Declaration& scenario, Device& device, std::function<double()> link_rate,
          bool hold);

  [[nodiscard]] std::vector<Arm*> arms();
  [[nodiscard]] std::string entry_name(const Arm& arm) const;

  /// Copies the body's notes and omitted arms.
  void describe(Attempt& attempt) const;

  /// Runs each arm once, unheld and unrecorded. That loads its kernels, checks its data, and shows
  /// whether it may be held.
  void warm_up();

  /// Seconds.
  double sample(Arm& arm);

 private:
  StreamClock::Reading run_once(Arm& arm, bool hold);
  StreamClock::Reading time_work(Arm& arm, bool hold);

  std::string scenario_;
  bool hold_;
  StreamClock clock_;
  Arms arms_;
};

}  // namespace umgate
