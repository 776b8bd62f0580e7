#include "report/text/explanation.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>
#include <map>

#include <umgate/error.hpp>

#include "judge/attempt.hpp"
#include "judge/margins.hpp"
#include "report/sections.hpp"
#include "support/formatting.hpp"
#include "support/spelling.hpp"

namespace umgate {
namespace {

struct PartMeaning {
  const char* work;
  const char* movers;
};

PartMeaning meaning_of(Part part) {
  static const std::map<Part, PartMeaning> meanings = {
      {Part::constant,
       {"not timed: it is the time that the bytes would take at the hardware's peak rate",
        "the peak rate that the GPU reports, and nothing else"}},
      {Part::gpu,
       {"a kernel on the GPU's own memory", "the GPU's clocks, power limit and ECC mode"}},
      {Part::link,
       {"a copy of pinned memory over the link between the host and the GPU",
        "the PCIe generation and width, the NUMA node, the IOMMU and other load on the host"}},
      {Part::remote,
       {"a kernel that reads or writes the host's memory in place",
        "the link, the IOMMU and the host's page size"}},
      {Part::staging,
       {"a copy of pageable memory, which the driver stages through pinned buffers",
        "the host's CPU and memory bandwidth, the NUMA node and the link"}},
      {Part::overlap,
       {"work that should run at the same time as other work",
        "the copy engines, the link, CUDA_DEVICE_MAX_CONNECTIONS and CUDA_LAUNCH_BLOCKING"}},
      {Part::migration,
       {"a prefetch of managed memory", "the driver's nvidia_uvm module, the IOMMU and the link"}},
      {Part::faults,
       {"work whose pages migrate on demand, through page faults",
        "the driver's nvidia_uvm module and its uvm_perf parameters, the host's CPU and the link"}},
      {Part::placement,
       {"work that is fast only if its pages were put in the right place",
        "whether prefetches, advice and first touch take effect"}},
      {Part::calls,
       {"the host's time inside calls to the driver", "the driver and the host's CPU"}},
      {Part::host, {"the CPU's work on its own memory", "the host's load, clocks and NUMA node"}},
      {Part::peer, {"traffic between two GPUs", "NVLink, and ACS on the PCIe switches"}},
      {Part::latency,
       {"single round trips between the GPU and the host",
        "PCIe power management (ASPM), the IOMMU's mode and the NUMA node"}},
      {Part::allocation,
       {"getting and freeing memory", "the driver, and what else holds memory on the GPU"}},
      {Part::copying,
       {"copies whose method the driver chooses: small, batched, or within the GPU",
        "the release of libcuda, the host's CPU, the link and the GPU's clocks"}}};
  const auto found = meanings.find(part);
  if (found != meanings.end()) return found->second;
  return {"work of no declared kind", "its own code, and whatever that uses"};
}

constexpr std::array<std::pair<Verdict, const char*>, 8> verdict_meanings = {{
    {Verdict::pass, "every bound that applies holds"},
    {Verdict::improved,
     "a ratio left its calibrated range only because an arm got faster. Calibrate again, so that "
     "the gain is guarded too"},
    {Verdict::reported,
     "a ratio was measured, and no bound applies to it. Calibrating gives it one"},
    {Verdict::fail,
     "a ratio stayed outside a bound, an arm is far slower than calibrated, or something that was "
     "calibrated can no longer be measured. Mend the cause, or accept it with umgate accept"},
    {Verdict::inconclusive,
     "the measurements decide nothing, because the GPU or the host was busy or they were too near "
     "a "
     "bound. Measure again on an idle machine. CTest shows it as a skip, or with --strict as a "
     "failure"},
    {Verdict::error,
     "data was wrong, CUDA failed, a process crashed or hung, the run did not finish, or something "
     "that --require asked for was not judged"},
    {Verdict::skipped, "the machine lacks what a scenario needs, or an option ruled it out"},
    {Verdict::not_measured,
     "one of a ratio's arms could not run here, or a file has no time for it"},
}};

std::string arm_line(const ArmDeclaration& arm) {
  return fmt::format("{} is {}.", arm.name, meaning_of(arm.part).work);
}

std::string movers_line(const ArmDeclaration& arm) {
  return fmt::format("What moves {}: {}.", arm.name, meaning_of(arm.part).movers);
}

std::vector<std::string> scenario_lines(const Declaration& scenario) {
  std::vector<std::string> lines = {fmt::format("{} is a scenario, which CTest runs as umgate.{}.",
                                                scenario.name, scenario.name)};
  if (!scenario.about.empty()) lines.push_back(scenario.about + '.');
  if (!scenario.method.empty()) lines.push_back(scenario.method + '.');
  std::vector<std::string> needs;
  std::vector<std::string> ratios;
  for (const Need need : scenario.needs) add_once(needs, std::string(name_of(need)));
  for (const auto& ratio : scenario.ratios) add_once(ratios, ratio.id());
  lines.push_back("Its labels: " + join(labels(scenario)) + '.');
  if (!needs.empty()) lines.push_back("It is skipped without: " + join(needs) + '.');
  lines.push_back(ratios.empty() ? "It checks data, and has no ratios."
                                 : "Its ratios: " + join(ratios) + '.');
  for (const auto& arm : scenario.arms) lines.push_back(arm_line(arm));
  return lines;
}

std::string margin_line(const RatioDeclaration& ratio) {
  if (!ratio.calibrated)
    return "It drifts too much for a calibration, so only fixed limits judge it.";
  return fmt::format("Once calibrated, its margin is at least {:.0f}% by default{}.",
                     100 * least_margin(begin_ratio(ratio), {}),
                     ratio.host_bound ? ", since it follows the speed of the host's CPU" : "");
}

std::vector<std::string> ratio_lines(const Declaration& scenario, const RatioDeclaration& ratio) {
  const ArmDeclaration& top = ratio.numerator;
  const ArmDeclaration& bottom = ratio.denominator;
  std::vector<std::string> lines = {
      fmt::format("{} is a ratio of the scenario {}: the time of {} over the time of {}.",
                  ratio.id(), scenario.name, top.name, bottom.name),
      arm_line(top),
      arm_line(bottom),
      bottom.part == Part::constant
          ? fmt::format("It rises when {} slows.", top.name)
          : fmt::format("It rises when {} slows, and falls when {} does.", top.name, bottom.name),
      movers_line(top),
      movers_line(bottom)};
  if (ratio.when_low) {
    lines.push_back(fmt::format("If it is under a shipped bound, look at {}.",
                                meaning_of(*ratio.when_low).movers));
  }
  lines.push_back(margin_line(ratio));
  lines.emplace_back("umgate thresholds shows its bounds on this GPU.");
  return lines;
}

// An arm's name means the same in every scenario that has it.
std::vector<std::string> arm_lines(const ArmDeclaration& arm, const Catalog& scenarios) {
  std::vector<std::string> homes;
  std::vector<std::string> ratios;
  for (const Declaration& scenario : scenarios) {
    if (std::ranges::count(scenario.arms, arm.name, &ArmDeclaration::name) == 0) continue;
    homes.push_back(scenario.name);
    for (const auto& ratio : scenario.ratios) {
      if (ratio.numerator.name == arm.name || ratio.denominator.name == arm.name) {
        ratios.push_back(ratio.id());
      }
    }
  }
  std::vector<std::string> lines = {
      fmt::format("{} is an arm, which is one side of a ratio. It is {}.", arm.name,
                  meaning_of(arm.part).work),
      movers_line(arm), "Its scenarios: " + join(homes) + '.'};
  if (!ratios.empty()) lines.push_back("Its ratios: " + join(ratios) + '.');
  return lines;
}

std::vector<std::string> group_lines(const std::string& group, const Catalog& scenarios) {
  std::vector<std::string> members;
  for (const Declaration& scenario : scenarios) {
    if (scenario.group == group) members.push_back(scenario.name);
  }
  return {fmt::format("{0} is a group of scenarios, which ctest -L {0} runs: {1}.", group,
                      join(members))};
}

}  // namespace

std::vector<Section> explanation_of(const std::string& name, const Catalog& scenarios) {
  std::vector<Section> sections;
  std::vector<std::string> known;
  const auto is = [&](const std::string& candidate) {
    known.push_back(candidate);
    return boost::iequals(name, candidate);
  };
  const auto add = [&](const char* kind, const std::vector<std::string>& lines) {
    if (std::ranges::count(sections, kind, &Section::heading) == 0) {
      sections.push_back(list_section(kind, lines));
    }
  };
  for (const Declaration& scenario : scenarios) {
    if (is(scenario.name)) add("scenario", scenario_lines(scenario));
    if (is(scenario.group)) add("group", group_lines(scenario.group, scenarios));
    for (const auto& ratio : scenario.ratios) {
      if (is(ratio.id())) add("ratio", ratio_lines(scenario, ratio));
    }
    for (const auto& arm : scenario.arms) {
      if (is(arm.name) || is(scenario.name + ':' + arm.name)) add("arm", arm_lines(arm, scenarios));
    }
  }
  for (const auto& [verdict, meaning] : verdict_meanings) {
    if (!is(std::string(name_of(verdict)))) continue;
    add("verdict", {fmt::format("{} is a verdict: {}.", name_of(verdict), meaning),
                    fmt::format("A run with this verdict exits with {}.", exit_code(verdict))});
  }
  if (sections.empty()) {
    throw InputError(unknown_word("scenario, group, arm, ratio or verdict", name, known));
  }
  return sections;
}

}  // namespace umgate
