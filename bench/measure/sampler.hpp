#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <umgate/arms.hpp>
#include <umgate/scenario.hpp>

#include "cuda/stream_clock.hpp"
#include "measure/escaped_work.hpp"
#include "model/result.hpp"

namespace umgate {

/// Takes single samples of a scenario's arms.
class Sampler {
 public:
  /// Runs the scenario's body, and checks that it built the arms that it declared.
  Sampler(const Declaration& scenario, Device& device, std::function<double()> link_rate,
          bool hold);

  [[nodiscard]] std::vector<Arm*> arms();
  /// A declared arm. Throws Skip, with the body's reason, if it was omitted.
  [[nodiscard]] Arm& arm_named(const std::string& name);
  [[nodiscard]] std::string entry_name(const Arm& arm) const;

  /// Copies the body's notes and omitted arms.
  void describe(Attempt& attempt) const;

  /// Runs an arm once, unheld and unrecorded. That loads its kernels, checks its data, and shows
  /// whether it may be held.
  void warm_up(Arm& arm);
  /// The same, for every arm.
  void warm_up();

  /// The arm's time in seconds. Throws Error if its work escapes the clock.
  double sample(Arm& arm);

 private:
  /// What the sampler knows of an arm besides its actions.
  struct ArmState {
    /// The name of the Google Benchmark that it is, if it is one. The warm-up makes it whole.
    std::optional<std::string> benchmark;
    /// It is declared to time the host's part of a call, so the GPU may go on working.
    bool times_calls = false;
    /// It has been searched for escaped work, and none was found.
    bool acquitted = false;
  };

  struct Outcome {
    StreamClock::Reading reading;
    ClockedRun coverage;
  };

  void build_arms(const Declaration& scenario);
  void check_arms(const Declaration& scenario) const;
  [[nodiscard]] bool is_constant(const Arm& arm) const;
  Outcome time_work(Arm& arm, bool hold);
  Outcome run_once(Arm& arm, bool hold, double pause = 0);
  Outcome run_in_time(Arm& arm, double pause);
  void check_for_escape(Arm& arm, const ClockedRun& coverage);
  double empty_reading();

  std::string scenario_;
  bool hold_;
  StreamClock clock_;
  Arms arms_;
  std::map<std::string, ArmState> states_;
  std::optional<double> empty_reading_;
};

}  // namespace umgate
