#pragma once

// A measuring process that takes turns with another. It stops after each step, with no work left on
// the GPU and no stream held, says "turn" and a text, and waits for the runner's next word:
//
//   step                 text            the runner's word
//   lock the GPU         its pid         the other process's pid
//   look for neighbours                  anything
//   set the scenario up  its CPU         the CPU on which both are to take their turns
//   warm up              its arms        an arm, `next_round` or `last_turn`
//   take a sample        its seconds     the same
//   end a round          undecided arms  the same
//
// After `last_turn`, or as soon as it has to skip or fails, it sends its result in place of a turn.
// Released programs speak this to each other, so a change needs a new name for `--guest`.

#include "measure/measure.hpp"
#include "measure/shared_cpu.hpp"

namespace umgate {

class Sampler;
class Watch;

inline constexpr const char* turn_mark = "turn ";
inline constexpr const char* next_round = ".round";
inline constexpr const char* last_turn = ".end";

/// Takes the samples that the runner asks for, and adds them to the attempt.
void take_turns(Sampler& sampler, Watch& watch, const Turn& turn, const SharedCpu& cpu,
                const Undecided& undecided, Attempt& attempt);

}  // namespace umgate
