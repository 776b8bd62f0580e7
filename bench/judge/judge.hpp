#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "judge/judged_run.hpp"
#include "model/catalog.hpp"
#include "model/result.hpp"
#include "thresholds/threshold_set.hpp"

namespace umgate {

/// The options that bear on a verdict.
struct Policy {
  bool strict = false;
  /// Groups, and "calibration".
  std::vector<std::string> require = {};
  /// The GPU's name, for results that give none.
  std::string gpu = {};
  std::string machine = {};
  /// The size of a buffer, for results that give none.
  std::size_t size = default_size;
  /// The present time in UTC, by which an acceptance ends for results that umgate did not date.
  std::string today = {};
  /// False for one CTest test among others: the summary judges what spans scenarios.
  bool whole_run = true;
  /// False where the bounds will come from other runs, so that imported figures need no GPU's name.
  bool needs_gpu_name = true;
  /// A ratio that could pass with this loss, a fraction, is inconclusive.
  std::optional<double> must_catch = {};
};

/// What the runner should do about an attempt after one of its processes.
struct NextStep {
  enum Kind {
    done,
    /// Measure in a fresh process at once.
    confirm,
    /// Pause and measure again, if the run has patience left. Otherwise the attempt is done.
    wait,
  };
  Kind kind = done;
  /// For a wait, what it is for: "pinned-in is 8% slower than calibrated".
  std::string reason = {};
};

/// Judges `run` by `bounds`. Every command's verdict on a run comes from here.
JudgedRun judge_run(const Run& run, const Catalog& scenarios, Bounds bounds, const Policy& policy);

/// Chooses the bounds for each run, and judges by them. It reads no file and no clock.
class Judge {
 public:
  /// Throws InputError if the policy requires a group that `scenarios` lacks.
  Judge(Catalog scenarios, Thresholds thresholds, Policy policy);

  [[nodiscard]] JudgedRun judge(const Run& run) const;

  /// The run as it was judged when it was made, by `bounds` and `then`, which gave it `verdict`.
  [[nodiscard]] JudgedRun judge_as_kept(const Run& run, Bounds bounds, const Policy& then,
                                        Verdict verdict) const;

  /// The verdict on the machine alone: a pass unless the inspection found it absent or broken.
  [[nodiscard]] JudgedRun judge(const Inspection& inspection) const;

  /// The arms of the ratios whose verdict more rounds in the attempt's one process could change.
  [[nodiscard]] std::vector<std::string> arms_for_next_round(const Attempt& so_far) const;

  /// The arms that a fresh pair of processes has to sample, since the others are decided.
  [[nodiscard]] std::vector<std::string> arms_for_next_pair(const Attempt& attempt) const;

  /// `patient` is whether there is time for more pairs of processes than a failure needs.
  [[nodiscard]] NextStep next_step(const Attempt& attempt, bool patient = true) const;

  /// The bounds for a GPU today. `--gpu` and `--machine` fill in what `facts` lacks.
  [[nodiscard]] Bounds bounds_for(Facts facts, bool simulated) const;

  /// Whether only files were named, which apply whatever the GPU.
  [[nodiscard]] bool needs_no_gpu() const { return thresholds_.needs_no_gpu(); }

  /// Whether an imported entry of this name would go into a ratio.
  [[nodiscard]] bool uses_entry(const std::string& name) const;

  /// Throws InputError if a threshold file bounds a ratio that neither a scenario of this program
  /// nor `also_known` has.
  void check_ratios(std::set<std::string> also_known = {}) const;

  [[nodiscard]] const Policy& policy() const { return policy_; }
  [[nodiscard]] const Catalog& scenarios() const { return scenarios_; }

 private:
  [[nodiscard]] std::vector<JudgedRatio> ratios_of(const Attempt& attempt) const;

  Catalog scenarios_;
  Thresholds thresholds_;
  Policy policy_;
};

}  // namespace umgate
