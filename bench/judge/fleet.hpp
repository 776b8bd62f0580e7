#pragma once

// Tells machines apart, and judges a fleet by the newest run of each.

#include "judge/judged_run.hpp"

namespace umgate {

struct Fleet {
  /// The newest run of each GPU, in order of name.
  std::vector<JudgedRun> runs;
  /// The name of each run's machine, with the start of the GPU's UUID where a machine has several.
  std::vector<std::string> names;
  /// Expected machines that sent nothing.
  std::vector<std::string> silent;
  /// The worst of the runs' verdicts, or an error if a machine is silent.
  Verdict verdict = Verdict::not_measured;
};

/// Whether all the runs are of one GPU, or of one pool of like machines that have one GPU each.
bool one_machine(const std::vector<JudgedRun>& runs);

/// `runs` are in order of date. An expected name is a pool's, a folder's or a host's.
/// If `strict`, the other machines' passes do not cover for one whose ratios have no bound.
Fleet judge_fleet(std::vector<JudgedRun> runs, const std::vector<std::string>& expected,
                  bool strict);

}  // namespace umgate
