#include "measure/turns.hpp"

#include <fmt/format.h>

#include "measure/rounds.hpp"
#include "measure/watch.hpp"
#include "support/statistics.hpp"

namespace umgate {

void take_turns(Sampler& sampler, Watch& watch, const Turn& turn, const Undecided& undecided,
                Attempt& attempt) {
  std::string text;
  for (const Arm* arm : sampler.arms()) text += arm->name() + '\n';
  std::size_t round = 0;
  for (std::string word = turn(text); word != last_turn; word = turn(text)) {
    if (word == next_round) {
      watch.glance();
      text = ++round >= least_samples && undecided(attempt) ? wants_rounds : "";
    } else {
      Sample& sample = attempt.samples.emplace_back(take_sample(sampler, sampler.arm_named(word)));
      sample.round = round;
      text = fmt::format("{}", sample.seconds);
    }
  }
  watch.look();
}

}  // namespace umgate
