#include "runner/pair.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <sstream>
#include <utility>

#include <umgate/error.hpp>

#include "cuda/platform.hpp"
#include "judge/pairs.hpp"
#include "measure/turns.hpp"
#include "model/catalog.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

bool is_skip(const Attempt& result) {
  return result.status == Status::skipped || result.status == Status::left_out;
}

bool has(const Words& words, const std::string& word) {
  return std::ranges::count(words, word) > 0;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void end_attempt(OwnResult& attempt, Status status, std::string reason) {
  attempt.status = status;
  attempt.reason = std::move(reason);
}

}  // namespace

bool Pair::Side::listen() {
  turn = process.value().next_turn();
  return turn.has_value();
}

bool Pair::Side::ask(const std::string& word) {
  process.value().tell(word);
  return listen();
}

// Returns nothing, and marks the side as broken, unless its turn ended with a positive number.
std::optional<double> Pair::Side::number() {
  const double value = std::strtod(turn.value().c_str(), nullptr);
  if (std::isfinite(value) && value > 0) return value;
  process.value().reject("its turn ended without a number");
  turn.reset();
  return std::nullopt;
}

MeasuringProcess& Pair::own_process() {
  // As when calibrating, the process takes the rounds that its limits need, and knows no baseline.
  Words words = options_->as_given;
  words.emplace_back("--calibrating");
  if (!own_.process) own_.process.emplace(own_command(std::move(words)), options_->timeout);
  return *own_.process;
}

bool Pair::measure(Attempt& attempt) {
  if (const auto& failure = program_->failure()) {
    end_.timed_out = failure->timed_out;
    attempt.processes.emplace_back();
    end_attempt(attempt, Status::error, failure->description);
    return false;
  }
  Words gone = program_->scenarios();
  std::erase_if(gone, [](auto& name) { return find_scenario(catalog(), name) != nullptr; });
  if (!gone.empty()) add_once(attempt.notes, "only the other side has " + join(gone));

  OtherSide& side = attempt.against.value();
  if (!has(program_->scenarios(), attempt.scenario.name)) {
    side.absence = "the other side has no such scenario";
  }
  if (attempt.scenario.arms.empty() || !side.absence.empty()) {
    // A partner that started later would take this process for a neighbour.
    return own_process().measure(attempt) && other_.process.has_value();
  }
  if (!program_->takes_turns()) {
    side.why_by_process = "the other side cannot take turns by sample";
  } else if (std::ranges::count(attempt.scenario.needs, Need::oversubscription) > 0) {
    side.why_by_process = "only one side at a time may fill the GPU";
  }
  if (side.why_by_process.empty()) {
    if (measure_by_sample(attempt)) return attempt.status == Status::complete;
    side.why_by_process = "a side cannot run it beside the other, with half of the managed limit";
  }
  measure_by_process(attempt);
  return false;
}

// Returns false, and adds nothing, if a side skipped. It may only have been short of memory, and
// otherwise the other has to show whether anything was lost.
bool Pair::measure_by_sample(Attempt& attempt) {
  if (set_up(attempt) && take_rounds(attempt)) {
    for (Side* side : {&own_, &other_}) side->process.value().tell(last_turn);
    for (Side* side : {&own_, &other_}) side->listen();
  }
  auto own = own_.process.value().result();
  auto other = other_.process.value().result();
  if (own && (is_skip(*own) || (own->status == Status::no_gpu && other_.turn))) return false;
  if (other && is_skip(*other) && own_.turn) return false;
  attempt.processes.emplace_back();
  // A side that stopped early is the cause. If it sent no result, `finish` says how it ended.
  end_attempt(attempt, Status::unfinished, "");
  if (own) absorb(attempt, std::move(*own));
  if (other && (own_.turn || attempt.status == Status::complete)) {
    add_other(attempt, std::move(*other));
  } else if (attempt.status == Status::complete) {
    attempt.status = Status::unfinished;
  }
  return true;
}

// Starting CUDA and pinning memory take most of a process's time, so both do that at once. Neither
// makes its context before this side has the lock and both have looked for neighbours.
bool Pair::set_up(const Attempt& attempt) {
  const auto listen_to_both = [&] {
    const bool own_waits = own_.listen();
    try {
      return other_.listen() && own_waits;
    } catch (const InputError& refusal) {
      throw InputError(program_->title() + ": " + refusal.what());
    }
  };
  own_process().begin_turns(attempt);
  if (!other_.process) {
    other_.process.emplace(program_->guest_command(), options_->timeout, program_->title() + ",");
  }
  other_.process->begin_turns(attempt);
  if (!listen_to_both() || !other_.number()) return false;
  own_process().tell(other_.turn.value());
  other_.process->tell(own_.turn.value());
  if (!listen_to_both()) return false;
  for (Side* side : {&own_, &other_}) side->process.value().tell("set up");
  if (!listen_to_both()) return false;
  const std::string cpu = own_.turn.value();
  return own_.ask(cpu) && other_.ask(cpu);
}

// Returns false if a side stopped. The samples that are kept come with each side's result.
bool Pair::take_rounds(Attempt so_far) {
  const std::array<Words, 2> arms = {lines_of(own_.turn.value()), lines_of(other_.turn.value())};
  Words order = arms[0];
  for (const auto& arm : arms[1]) add_once(order, arm);
  if (so_far.processes.size() >= options_->least_pairs) {
    const Words open = judge_->arms_for_next_pair(so_far);
    std::erase_if(order, [&](const std::string& arm) { return !has(open, arm); });
  }
  so_far.processes.emplace_back();
  // An arm's sides go first in alternate rounds, so that the judge can take out what that does.
  std::map<std::string, std::size_t> first;
  for (const auto& arm : order) first[arm] = shuffler_() % 2;
  const Settings& settings = options_->settings;
  const double start = platform::now();
  for (std::size_t rounds = 1; rounds == 1 || !order.empty(); ++rounds) {
    std::shuffle(order.begin(), order.end(), shuffler_);
    for (const auto& arm : order) {
      if (!sample_both(arm, (first[arm] + rounds) % 2, arms, so_far)) return false;
    }
    if (!own_.ask(next_round) || !other_.ask(next_round)) return false;
    if (rounds < settings.least_rounds) continue;
    if (rounds >= most_rounds || platform::now() - start >= settings.max_time) break;
    // A noisy arm needs many times the rounds of a steady one, so each stops by itself.
    const Words for_limits = lines_of(own_.turn.value());
    std::erase_if(order, [&](const std::string& arm) {
      return !has(for_limits, arm) && !wants_more_turns(so_far, arm);
    });
  }
  return true;
}

bool Pair::sample_both(const std::string& arm, std::size_t first, const std::array<Words, 2>& arms,
                       Attempt& so_far) {
  for (const std::size_t index : {first, 1 - first}) {
    if (!has(arms.at(index), arm)) continue;
    Side& side = index == 0 ? own_ : other_;
    const auto seconds = side.ask(arm) ? side.number() : std::nullopt;
    if (!seconds) return false;
    (index == 0 ? so_far.samples : so_far.against.value().samples)
        .push_back({{so_far.scenario.name + ":" + arm, *seconds}, 0, so_far.processes.size() - 1});
  }
  return true;
}

// Each side then has the GPU's lock, its memory and the whole managed limit to itself.
void Pair::measure_by_process(Attempt& attempt) {
  OwnResult earlier;
  finish(earlier);
  if (earlier.status == Status::error) {
    attempt.processes.emplace_back();
    return end_attempt(attempt, earlier.status, earlier.reason);
  }
  ChildEnd others_end;
  std::optional<Attempt> other;
  if (attempt.processes.size() % 2 == 1) other = program_->measure_alone(attempt, others_end);
  own_process().measure(attempt);
  finish(attempt);
  // If only this side skips, it has lost something.
  const std::array comparable = {Status::complete, Status::skipped, Status::no_gpu};
  if (std::ranges::count(comparable, attempt.status) == 0) return;
  add_other(attempt, other ? std::move(*other) : program_->measure_alone(attempt, others_end));
  end_.timed_out = others_end.timed_out;
}

void Pair::add_other(Attempt& attempt, Attempt other) const {
  OtherSide& side = attempt.against.value();
  merge(side.facts, other.facts);
  const std::string gpu = value_of(other.facts, fact::gpu_uuid);
  const bool measured = other.status == Status::complete;
  if (attempt.status == Status::no_gpu) {
    if (gpu.empty()) return;
    end_attempt(attempt, Status::error, "only the other side finds a GPU: " + attempt.reason);
  } else if (is_skip(other) && side.samples.empty()) {
    // Only in the first pair, since a later skip must not wipe out what the earlier ones saw.
    side.absence = "the other side skipped it: " + other.reason;
  } else if (!measured) {
    end_attempt(attempt, other.status == Status::busy ? Status::busy : Status::error,
                fmt::format("{}, could not measure: {}", program_->title(), other.reason));
  } else if (gpu != value_of(attempt.facts, fact::gpu_uuid)) {
    end_attempt(attempt, Status::error,
                fmt::format("{}, measured another GPU, {}", program_->title(), gpu));
  } else if (other.scenario.revision != attempt.scenario.revision) {
    side.absence = fmt::format("it is revision {} here, and {} on the other side",
                               attempt.scenario.revision, other.scenario.revision);
  } else {
    Process& pair = attempt.processes.back();
    pair.neighbour |= other.processes.at(0).neighbour;
    for (const auto& text : other.processes.at(0).disturbances) add_once(pair.disturbances, text);
    for (Sample& sample : other.samples) {
      sample.process = attempt.processes.size() - 1;
      side.samples.push_back(std::move(sample));
    }
  }
}

// This side holds the GPU's lock for both, so it ends last.
ChildEnd Pair::finish(OwnResult& last) {
  for (Side* side : {&other_, &own_}) {
    if (!side->process) continue;
    const bool timed_out = end_.timed_out;
    end_ = side->process->finish(last);
    end_.timed_out |= timed_out;
    side->process.reset();
  }
  return end_;
}

}  // namespace umgate
