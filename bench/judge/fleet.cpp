#include "judge/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "results/run_dates.hpp"
#include "support/dates.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

using Names = std::set<std::string>;

// Which expected machine the run is of, or an empty name. A run answers for one name only, or else
// one machine's results could hide another's silence. The pool's name is tried first and the host's
// last, because machines that were cloned from one image share a host name.
std::string expected_name(const JudgedRun& run, const Names& expected) {
  std::vector<std::string> names = {value_of(run.facts, fact::host)};
  for (const auto& part : run.path.lexically_normal()) names.push_back(part.string());
  names.push_back(value_of(run.facts, fact::machine));
  const auto found = std::find_if(names.rbegin(), names.rend(),
                                  [&](const std::string& name) { return expected.contains(name); });
  return found == names.rend() ? "" : *found;
}

std::string own_name(const JudgedRun& run) {
  for (const char* key : {fact::machine, fact::host}) {
    std::string name = value_of(run.facts, key);
    if (!name.empty() && name != unknown) return name;
  }
  return run.path.string();
}

// ci/gate-gpus gives each GPU a folder of its own, and another to the runs that found none.
std::string folder_of(const JudgedRun& run) {
  const fs::path home = home_of(run.path);
  const std::string name = home.filename();
  return name == "no-gpu" || name == value_of(run.facts, fact::gpu_uuid) ? home.parent_path()
                                                                         : home;
}

// Where a card sits: only one that takes this very place can have replaced it. Clones share a host
// name, so the folder counts too. Empty for what cannot be told, such as a slice of a card.
std::string slot_of(const JudgedRun& run, const std::string& name) {
  const std::string share = value_of(run.facts, fact::gpu_share);
  if (!run.facts.contains("gpu.pci") || !(share.empty() || share == "whole")) return "";
  const bool pool = run.facts.contains(fact::machine);
  return join(
      {name, pool ? value_of(run.facts, fact::host) : "", run.facts.at("gpu.pci"), folder_of(run)},
      "\n");
}

std::vector<std::size_t> by_date(const std::vector<JudgedRun>& runs) {
  std::vector<std::size_t> places(runs.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](std::size_t place) { return runs[place].date; });
  return places;
}

// Sorts runs into machines, from the newest back. A run that found no GPU has no UUID to go by. It
// therefore follows every earlier run of the same name in the same results folder.
class MachineSorter {
 public:
  MachineSorter(const std::vector<JudgedRun>& runs, const Names& expected) : runs_(runs) {
    const auto places = by_date(runs);
    for (const std::size_t place : places) {
      first_seen_.try_emplace(value_of(runs[place].facts, fact::gpu_uuid), runs[place].date);
    }
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      add(*place, expected_name(runs[*place], expected));
    }
  }

  // Each one's places are the newest first.
  std::vector<Machine> machines;

 private:
  using Key = std::pair<std::string, std::string>;
  struct Card {
    std::size_t machine;
    bool removed = false;
  };

  void add(std::size_t place, const std::string& label) {
    const JudgedRun& run = runs_[place];
    const std::string name = label.empty() ? own_name(run) : label;
    const std::string uuid = value_of(run.facts, fact::gpu_uuid);
    const std::string slot = slot_of(run, name);
    const Key folder = {name, folder_of(run)};
    // A container has a new host name every time, so beside a UUID that name does not count.
    const Key key = {label.empty() ? value_of(run.facts, fact::machine) : label, uuid};
    Card card{machines.size()};
    if (!uuid.empty() && cards_.contains(key)) {
      card = cards_.at(key);
    } else if (folders_.contains(folder) && (uuid.empty() || !oldest_card(folders_.at(folder)))) {
      card = folders_.at(folder);
    } else if (slots_.contains(slot) && replaced(slots_.at(slot), run)) {
      card = {slots_.at(slot).machine, true};
    } else if (folders_.contains(folder) && lost_gpu(folders_.at(folder))) {
      return;
    } else {
      machines.push_back({name, {}, 0, label});
    }
    if (!uuid.empty()) cards_.try_emplace(key, card);
    if (!slot.empty()) slots_.insert_or_assign(slot, card);
    folders_.try_emplace(folder, card);
    Machine& machine = machines[card.machine];
    machine.removed += card.removed || machine.removed > 0 ? 1 : 0;
    machine.places.push_back(place);
  }

  [[nodiscard]] bool lost_gpu(const Card& card) const {
    return !runs_[machines[card.machine].places.front()].facts.contains(fact::gpu_uuid);
  }

  // The facts of the machine's oldest run so far that found a GPU, or null.
  [[nodiscard]] const Facts* oldest_card(const Card& card) const {
    const auto& places = machines[card.machine].places;
    const auto found = std::find_if(places.rbegin(), places.rend(), [&](std::size_t place) {
      return runs_[place].facts.contains(fact::gpu_uuid);
    });
    return found == places.rend() ? nullptr : &runs_[*found].facts;
  }

  // Whether the card came only after `run`, the last of another card, and never sat beside that.
  [[nodiscard]] bool replaced(const Card& successor, const JudgedRun& run) const {
    const Facts* later = oldest_card(successor);
    return later != nullptr && first_seen_.at(later->at(fact::gpu_uuid)) > run.date &&
           value_of(*later, "gpu.all").find(value_of(run.facts, fact::gpu_uuid)) ==
               std::string::npos;
  }

  const std::vector<JudgedRun>& runs_;
  std::map<std::string, std::string> first_seen_;
  std::map<Key, Card> cards_;
  std::map<Key, Card> folders_;
  std::map<std::string, Card> slots_;
};

// Whether all the runs are of one GPU, or of one pool of like machines that have one GPU each.
bool one_machine(const std::vector<JudgedRun>& runs) {
  const auto values = [&](const char* key) {
    Names all;
    for (const auto& run : runs) all.insert(value_of(run.facts, key));
    return all;
  };
  const auto known = [&](const char* key) {
    const Names all = values(key);
    return all.size() - all.count("");
  };
  if (known(fact::gpu_name) > 1 || known(fact::machine) > 1) return false;
  // A pool hands out another GPU each time. A machine with several GPUs is no pool.
  if (!values(fact::machine).contains("") && values(fact::gpu_count) == Names{"1"}) return true;
  return known(fact::gpu_uuid) <= 1 &&
         (!values(fact::gpu_uuid).contains("") || known(fact::host) <= 1);
}

// Whether `later` is a newer try at the same work. Files without dates have no order.
bool supersedes(const JudgedRun& later, const JudgedRun& earlier) {
  return !earlier.date.empty() && earlier.date < later.date &&
         value_of(later.facts, fact::program) == value_of(earlier.facts, fact::program);
}

void name_shortfall(const JudgedRun& before, JudgedRun& newest, bool strict) {
  // Imported files that are named together are often parts of one run, and not tries at it.
  if (!supersedes(newest, before) || !before.facts.contains(fact::gpu_uuid) ||
      newest.verdict == Verdict::error) {
    return;
  }
  std::vector<std::string> gone;
  for (const JudgedScenario& scenario : before.scenarios) {
    // One that is there and was skipped gives its own reason.
    if (!judged_nothing(scenario.verdict) &&
        std::ranges::count(newest.scenarios, scenario.name, &JudgedScenario::name) == 0) {
      add_once(gone, scenario.name);
    }
  }
  if (gone.empty()) return;
  const std::string text = "in the run before, and not in the newest: " + join(gone);
  if (strict) {
    add_problem(newest, {Verdict::fail, text});
  } else {
    newest.notes.push_back(text);
  }
}

// Its times still count for the history.
void set_aside(JudgedRun& run) {
  // A run that is shown as it was made stays so.
  if (run.verdict_today) {
    run.verdict_today = Verdict::reported;
    return;
  }
  run.verdict = Verdict::reported;
  run.reason = "its card has been replaced";
  run.problems.clear();
  run.causes.clear();
  for (JudgedScenario& scenario : run.scenarios) {
    scenario.verdict = Verdict::reported;
    scenario.reason = run.reason;
    for (JudgedRatio& ratio : scenario.ratios) {
      ratio.verdict = ratio.measured() ? Verdict::reported : Verdict::not_measured;
    }
  }
}

// A pool hands out another GPU each time, so it is silent only if all of its GPUs are.
std::string pool_of(const JudgedRun& run) {
  return value_of(run.facts, fact::gpu_count) == "1" ? value_of(run.facts, fact::machine) : "";
}

// A run that a wrong clock dated in the future would hide a silence until that day.
std::string age_text(const std::optional<double>& age) {
  if (!age) return "its newest run has no date in UTC, so it cannot meet --max-age";
  if (*age < 0) return "its newest run is dated in the future, so it cannot meet --max-age";
  return fmt::format("silent for {:.1f} days, which is over --max-age", *age / seconds_a_day);
}

Verdict present_verdict(const JudgedRun& run) { return run.verdict_today.value_or(run.verdict); }

}  // namespace

RunList Machine::runs_in(const std::vector<JudgedRun>& all) const {
  RunList runs;
  runs.reserve(places.size());
  for (const std::size_t place : places) runs.push_back(&all[place]);
  return runs;
}

std::vector<Machine> machines_of(const std::vector<JudgedRun>& runs,
                                 const std::vector<std::string>& expected) {
  auto machines = MachineSorter(runs, {expected.begin(), expected.end()}).machines;
  std::map<std::string, std::size_t> uses;
  for (const Machine& machine : machines) ++uses[machine.name];
  for (Machine& machine : machines) {
    const JudgedRun& newest = runs[machine.places.front()];
    std::ranges::reverse(machine.places);
    if (uses[machine.name] == 1) continue;
    // The first eight digits of a UUID tell a machine's GPUs apart.
    const std::string uuid = value_of(newest.facts, fact::gpu_uuid).substr(0, 12);
    machine.name += " (" + (uuid.empty() ? newest.path.string() : uuid) + ')';
  }
  std::ranges::stable_sort(machines, {}, &Machine::name);
  return machines;
}

std::vector<Machine> histories_of(const std::vector<JudgedRun>& runs) {
  auto machines = machines_of(runs);
  if (machines.size() > 1 && one_machine(runs)) return {{"", by_date(runs)}};
  return machines;
}

std::vector<std::size_t> let_newest_answer(const std::vector<Machine>& machines,
                                           std::vector<JudgedRun>& runs, const Demands& demands) {
  std::map<std::string, std::string> last_heard;
  for (const JudgedRun& run : runs) {
    std::string& date = last_heard[pool_of(run)];
    date = std::max(date, run.date);
  }
  std::vector<std::size_t> too_old;
  for (const auto& [name, places, removed, expected] : machines) {
    JudgedRun& newest = runs[places.back()];
    for (std::size_t index = 0; index < removed; ++index) set_aside(runs[places[index]]);
    if (places.size() > removed + 1) {
      name_shortfall(runs[places[places.size() - 2]], newest, demands.strict);
    }
    if (!demands.max_age) continue;
    const std::string pool = pool_of(newest);
    // A member of a pool that is expected by a name of its own must answer for itself.
    const bool pooled = !pool.empty() && (expected.empty() || expected == pool);
    const auto age = seconds_between(pooled ? last_heard[pool] : newest.date, demands.now);
    if (age && std::abs(*age) <= *demands.max_age) continue;
    too_old.push_back(places.back());
    add_problem(newest, {Verdict::error, age_text(age)});
  }
  return too_old;
}

void add_problem(JudgedRun& run, Problem problem) {
  run.verdict = combined(run.verdict, problem.verdict);
  if (run.verdict_today) run.verdict_today = combined(*run.verdict_today, problem.verdict);
  run.problems.push_back(std::move(problem));
}

Verdict worst(const std::vector<JudgedRun>& runs) {
  std::vector<bool> outdated(runs.size());
  for (const Machine& machine : histories_of(runs)) {
    const JudgedRun& newest = runs[machine.places.back()];
    if (!judged_nothing(present_verdict(newest))) continue;
    for (const std::size_t place : machine.places) {
      outdated[place] =
          supersedes(newest, runs[place]) && runs[place].facts.contains(fact::gpu_uuid);
    }
  }
  Verdict verdict = Verdict::not_measured;
  for (std::size_t place = 0; place < runs.size(); ++place) {
    const Verdict own = present_verdict(runs[place]);
    if (!outdated[place] || needs_attention(own)) verdict = combined(verdict, own);
  }
  return verdict;
}

}  // namespace umgate
