#pragma once

#include <array>
#include <optional>
#include <random>
#include <string>

#include "judge/judge.hpp"
#include "runner/measuring_process.hpp"
#include "runner/other_program.hpp"

namespace umgate {

/// A process of this program and one of the other side. They take turns sample by sample where they
/// can, and otherwise run one after the other. Either way they count as one process of an attempt.
class Pair : public Measurer {
 public:
  /// The arguments must outlive the pair.
  Pair(const RunOptions& options, const Judge& judge, const OtherProgram& program)
      : options_(&options), judge_(&judge), program_(&program) {}

  bool measure(Attempt& attempt) override;
  ChildEnd finish(OwnResult& last) override;

 private:
  /// One side's process, and the text with which it ended its last turn.
  struct Side {
    std::optional<MeasuringProcess> process;
    /// Nothing once it has sent its result instead, or has died.
    std::optional<std::string> turn;

    /// Both return whether it waits for another turn.
    bool listen();
    bool ask(const std::string& word);
    std::optional<double> number();
  };

  MeasuringProcess& own_process();
  bool measure_by_sample(Attempt& attempt);
  bool set_up(const Attempt& attempt);
  bool take_rounds(Attempt so_far);
  bool sample_both(const std::string& arm, std::size_t first, const std::array<Words, 2>& arms,
                   Attempt& so_far);
  void measure_by_process(Attempt& attempt);
  void add_other(Attempt& attempt, Attempt other) const;

  const RunOptions* options_;
  const Judge* judge_;
  const OtherProgram* program_;
  std::mt19937 shuffler_{std::random_device{}()};
  Side own_;
  Side other_;
  ChildEnd end_;
};

}  // namespace umgate
