#include "judge/outcome.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace umgate {
namespace {

// Two processes that agree, and one that may not.
constexpr std::size_t confirming_processes = 3;

// One lucky process is no return to the old level, and three of this many are.
constexpr std::size_t recent_processes = 5;

// How many of the last standings are of each kind, and where the newest of each is.
struct Tally {
  std::size_t size;
  std::array<std::size_t, Standing::lasting_miss + 1> count{};
  std::array<std::size_t, Standing::lasting_miss + 1> newest{};

  Tally(const std::vector<Standing>& standings, std::size_t last)
      : size(std::min(last, standings.size())) {
    for (std::size_t place = standings.size() - size; place < standings.size(); ++place) {
      ++count.at(standings[place].kind);
      newest.at(standings[place].kind) = place;
    }
  }
  [[nodiscard]] std::size_t good() const { return count[Standing::gain] + count[Standing::inside]; }
  [[nodiscard]] std::size_t misses() const {
    return count[Standing::passing_miss] + count[Standing::lasting_miss];
  }
  [[nodiscard]] bool mostly_good() const { return good() > misses() + count[Standing::disturbed]; }
  [[nodiscard]] std::size_t newest_miss() const {
    return std::max(newest[Standing::passing_miss], newest[Standing::lasting_miss]);
  }
};

}  // namespace

Outcome outcome_of(const std::vector<Standing>& standings, Evidence evidence) {
  const Tally all(standings, standings.size());
  const Tally recent(standings, recent_processes);
  // What shows nothing must not push the misses out of sight, and leave a lucky process to answer.
  std::vector<Standing> telling = standings;
  std::erase_if(telling, [](const Standing& one) { return one.kind == Standing::undecided; });
  const std::string outside = fmt::format("outside in {} of {} {}", all.misses(), all.size,
                                          evidence == Evidence::runs ? "runs" : "processes");
  if (recent.mostly_good() && telling.back().good() &&
      Tally(telling, recent_processes).mostly_good() &&
      (evidence == Evidence::processes || all.mostly_good())) {
    const bool gain = recent.count[Standing::gain] > recent.count[Standing::inside];
    return {gain ? Verdict::improved : Verdict::pass,
            recent.newest[gain ? Standing::gain : Standing::inside],
            all.misses() > 0 ? outside + ", so not confirmed" : ""};
  }
  if (3 * all.misses() >= 2 * all.size && 2 * recent.misses() > recent.size) {
    // A live run always confirms. A stored one that is judged by other bounds no longer can.
    if (all.size == 1) return {Verdict::fail, 0, "measured in one process only", Remedy::confirm};
    return {Verdict::fail, all.newest_miss(), outside,
            all.count[Standing::lasting_miss] >= 2 ? Remedy::none : Remedy::wait};
  }
  const Remedy remedy = all.size < confirming_processes ? Remedy::confirm : Remedy::wait;
  if (all.count[Standing::disturbed] > all.misses()) {
    return {Verdict::inconclusive, all.newest[Standing::disturbed],
            "probably another job or virtual machine on the host", remedy};
  }
  if (all.misses() > 0) {
    return {Verdict::inconclusive, all.newest_miss(), outside, remedy};
  }
  return {Verdict::inconclusive, all.size - 1,
          "the interval still crossed a bound at the last sample",
          remedy == Remedy::confirm ? remedy : Remedy::none};
}

}  // namespace umgate
