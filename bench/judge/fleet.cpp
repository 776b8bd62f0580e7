#include "judge/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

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

struct FleetMember {
  std::string name;
  std::string uuid;
  JudgedRun* run;
};

// The newest run of each GPU. A run that found no GPU has no UUID to go by. It therefore replaces
// every earlier run of the same machine in the same results folder, and any later one replaces it.
std::vector<FleetMember> newest_members(std::vector<JudgedRun>& runs, const Names& expected) {
  using Key = std::pair<std::string, std::string>;
  std::set<Key> gpus;
  std::map<Key, bool> folder_lost_gpu;
  std::vector<FleetMember> members;
  for (std::size_t index = runs.size(); index-- > 0;) {
    JudgedRun& run = runs[index];
    const std::string label = expected_name(run, expected);
    FleetMember member{label.empty() ? own_name(run) : label, value_of(run.facts, fact::gpu_uuid),
                       &run};
    const auto [folder, first] = folder_lost_gpu.try_emplace(
        {member.name, run.path.parent_path().string()}, member.uuid.empty());
    // A container has a new host name every time, so beside a UUID that name does not count.
    const std::string owner = label.empty() ? value_of(run.facts, fact::machine) : label;
    const bool newest =
        member.uuid.empty() ? first : !folder->second && gpus.insert({owner, member.uuid}).second;
    if (newest) members.push_back(std::move(member));
  }
  return members;
}

}  // namespace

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

Fleet judge_fleet(std::vector<JudgedRun> runs, const std::vector<std::string>& expected,
                  bool strict) {
  Names unheard(expected.begin(), expected.end());
  auto members = newest_members(runs, unheard);
  std::ranges::stable_sort(members, {},
                           [](const FleetMember& m) { return std::tie(m.name, m.uuid); });
  for (const auto& [name, uuid, run] : members) {
    // A job that died after reading the attributes has left a folder, and still sent no result.
    const Verdict verdict = run->verdict_today.value_or(run->verdict);
    const bool silent = verdict == Verdict::not_measured && unheard.contains(name);
    if (!silent && !(strict && verdict == Verdict::reported)) continue;
    run->verdict = Verdict::error;
    run->verdict_today.reset();
    run->problems.push_back(
        {Verdict::error,
         (silent ? "sent nothing to judge in " : "no ratio has a bound in ") + run->path.string()});
  }
  std::map<std::string, std::size_t> uses;
  for (const auto& member : members) ++uses[member.name];

  Fleet fleet;
  for (auto& [name, uuid, run] : members) {
    unheard.erase(name);
    // The first eight digits of a UUID tell a machine's GPUs apart.
    const std::string detail = uuid.empty() ? run->path.string() : uuid.substr(0, 12);
    fleet.names.push_back(uses[name] == 1 ? name : fmt::format("{} ({})", name, detail));
    fleet.runs.push_back(std::move(*run));
  }
  fleet.silent.assign(unheard.begin(), unheard.end());
  fleet.verdict = fleet.silent.empty() ? worst(fleet.runs) : Verdict::error;
  return fleet;
}

}  // namespace umgate
