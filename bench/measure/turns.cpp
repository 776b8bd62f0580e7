#include "measure/turns.hpp"

#include <fmt/format.h>

#include <set>

#include "measure/rounds.hpp"
#include "measure/watch.hpp"
#include "support/formatting.hpp"
#include "support/statistics.hpp"

namespace umgate {
namespace {

// The runner drops an arm only when its ratios are decided.
Attempt with_ratios_among(Attempt attempt, const std::set<std::string>& arms) {
  std::erase_if(attempt.scenario.ratios, [&](const RatioDeclaration& ratio) {
    return !arms.contains(ratio.numerator.name) || !arms.contains(ratio.denominator.name);
  });
  return attempt;
}

}  // namespace

void take_turns(Sampler& sampler, Watch& watch, const Turn& turn, const SharedCpu& cpu,
                const Undecided& undecided, Attempt& attempt) {
  std::string text;
  for (const Arm* arm : sampler.arms()) text += arm->name() + '\n';
  const auto next_word = [&] { return cpu.wake_here([&] { return turn(text); }); };
  std::size_t round = 0;
  std::set<std::string> sampled;
  for (std::string word = next_word(); word != last_turn; word = next_word()) {
    if (word == next_round) {
      watch.glance();
      text =
          ++round < least_samples ? "" : join(undecided(with_ratios_among(attempt, sampled)), "\n");
      sampled.clear();
    } else {
      Sample& sample = attempt.samples.emplace_back(take_sample(sampler, sampler.arm_named(word)));
      sample.round = round;
      sampled.insert(word);
      text = fmt::format("{}", sample.seconds);
    }
  }
  watch.look();
}

}  // namespace umgate
