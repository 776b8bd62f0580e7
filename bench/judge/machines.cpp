#include "judge/machines.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <utility>

#include "results/run_dates.hpp"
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

using NamePair = std::pair<std::string, std::string>;

// Where a run was made.
struct Seat {
  std::string label;
  std::string name;
  std::string uuid;
  std::string slot;
  NamePair folder;
  // A container has a new host name every time, so beside a UUID that name does not count.
  NamePair card;
};

Seat seat_of(const JudgedRun& run, const Names& expected) {
  const std::string label = expected_name(run, expected);
  const std::string name = label.empty() ? own_name(run) : label;
  const std::string uuid = value_of(run.facts, fact::gpu_uuid);
  return {label,
          name,
          uuid,
          slot_of(run, name),
          {name, folder_of(run)},
          {label.empty() ? value_of(run.facts, fact::machine) : label, uuid}};
}

// One card comes back to a slot after a loan. Where two do, it is shared by clones.
void forget_shared_slots(const std::vector<std::size_t>& places, std::vector<Seat>& seats) {
  std::map<std::string, std::vector<std::string>> cards;
  std::map<std::string, Names> returned;
  for (const std::size_t place : places) {
    const Seat& seat = seats[place];
    auto& held = cards[seat.slot];
    if (seat.uuid.empty() || (!held.empty() && held.back() == seat.uuid)) continue;
    if (std::ranges::count(held, seat.uuid) > 0) returned[seat.slot].insert(seat.uuid);
    held.push_back(seat.uuid);
  }
  for (Seat& seat : seats) {
    if (returned[seat.slot].size() > 1) seat.slot.clear();
  }
}

// For each run that found a GPU, the place of its machine's first run. A card that takes the slot
// of another takes over its machine. Otherwise a machine follows its card.
std::vector<std::size_t> follow_cards(const std::vector<JudgedRun>& runs,
                                      const std::vector<std::size_t>& places,
                                      const std::vector<Seat>& seats) {
  std::vector<std::size_t> first(runs.size(), runs.size());
  std::vector<std::size_t> newest(runs.size());
  std::map<NamePair, std::size_t> cards;
  std::map<std::string, std::size_t> slots;
  // The last run with this card or in this slot, if its machine has not moved on since.
  const auto standing = [&](const auto& last, const auto& key) -> std::optional<std::size_t> {
    const auto found = last.find(key);
    if (found == last.end() || newest[first[found->second]] != found->second) return std::nullopt;
    return found->second;
  };
  for (const std::size_t place : places) {
    const Seat& seat = seats[place];
    if (seat.uuid.empty()) continue;
    const auto own = standing(cards, seat.card);
    const auto holder = standing(slots, seat.slot);
    first[place] = own ? first[*own] : place;
    // A host may number its slots anew, so no card replaces one that sits or sat beside it.
    if (holder && runs[*holder].date < runs[place].date &&
        !(own && seats[*own].folder == seat.folder) &&
        (seats[*holder].uuid == seat.uuid ||
         value_of(runs[place].facts, "gpu.all").find(seats[*holder].uuid) == std::string::npos)) {
      // A new card that was first tried elsewhere leaves no machine behind there.
      const std::size_t trial = std::exchange(first[place], first[*holder]);
      if (own && runs[trial].date > runs[*holder].date) {
        std::ranges::replace(first, trial, first[place]);
      }
    }
    newest[first[place]] = cards[seat.card] = place;
    if (!seat.slot.empty()) slots[seat.slot] = place;
  }
  return first;
}

// Sorts runs into machines, from the newest back. A run that found no GPU has no UUID to go by. It
// therefore follows every earlier run of the same name in the same results folder.
std::vector<Machine> sort_into_machines(const std::vector<JudgedRun>& runs, const Names& expected) {
  const auto places = by_date(runs);
  std::vector<Seat> seats;
  seats.reserve(runs.size());
  for (const JudgedRun& run : runs) seats.push_back(seat_of(run, expected));
  forget_shared_slots(places, seats);
  const auto first = follow_cards(runs, places, seats);

  std::vector<Machine> machines;
  std::map<std::size_t, std::size_t> by_first;
  std::map<NamePair, std::size_t> by_folder;
  // Of the card that each machine has now.
  std::map<std::size_t, std::string> uuids;
  for (auto place = places.rbegin(); place != places.rend(); ++place) {
    const Seat& seat = seats[*place];
    const auto later = by_folder.find(seat.folder);
    std::size_t index = machines.size();
    if (!seat.uuid.empty() && by_first.contains(first[*place])) {
      index = by_first.at(first[*place]);
    } else if (later != by_folder.end() && (seat.uuid.empty() || !uuids.contains(later->second))) {
      index = later->second;
    } else if (later != by_folder.end() && seats[machines[later->second].places[0]].uuid.empty()) {
      continue;
    } else {
      machines.push_back({seat.name, {}, 0, seat.label});
    }
    by_folder.try_emplace(seat.folder, index);
    bool removed = machines[index].removed > 0;
    if (!seat.uuid.empty()) {
      by_first.try_emplace(first[*place], index);
      removed |= uuids.try_emplace(index, seat.uuid).first->second != seat.uuid;
    }
    machines[index].removed += removed ? 1 : 0;
    machines[index].places.push_back(*place);
  }
  return machines;
}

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

}  // namespace

RunList Machine::runs_in(const std::vector<JudgedRun>& all) const {
  RunList runs;
  runs.reserve(places.size());
  for (const std::size_t place : places) runs.push_back(&all[place]);
  return runs;
}

std::vector<Machine> machines_of(const std::vector<JudgedRun>& runs,
                                 const std::vector<std::string>& expected) {
  auto machines = sort_into_machines(runs, {expected.begin(), expected.end()});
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

}  // namespace umgate
