#include "judge/diagnosis.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/catalog.hpp"
#include "support/formatting.hpp"

namespace umgate {
namespace {

// What a part's speed rests on. The first is its neighbour in the chain.
std::vector<Part> foundations(Part part) {
  switch (part) {
    case Part::faults:
    case Part::migration:
      return {Part::link, Part::placement};
    case Part::remote:
    case Part::staging:
    case Part::overlap:
    case Part::latency:
      return {Part::link};
    case Part::placement:
      return {Part::gpu, Part::link};
    case Part::copying:
      return {Part::link, Part::gpu};
    default:
      return {};
  }
}

// What to say in place of `headline` where the host is not behind PCIe, or null.
const char* headline_without_pcie(Part part, const std::string& gpu_class) {
  if (part != Part::link && part != Part::remote && part != Part::latency) return nullptr;
  if (gpu_class == "integrated") {
    return "Transfers within the memory that the CPU and the GPU share are slower: check the power "
           "mode, the memory clock and what else is using that memory";
  }
  if (gpu_class == "coherent") {
    return "Transfers over NVLink to the host are slower: check the NUMA node, the page size and "
           "what else is using the host's memory";
  }
  return nullptr;
}

const char* headline(Part part) {
  switch (part) {
    case Part::gpu:
      return "The GPU is slower on its own memory: check its clocks, power limit and ECC mode";
    case Part::link:
      return "The link to the host is slower: check the PCIe generation and width, the NUMA node "
             "and the IOMMU";
    case Part::remote:
      return "Kernels reach host memory more slowly: check the link, the IOMMU and the page size";
    case Part::staging:
      return "Pageable copies are slower: check the host's memory bandwidth and NUMA node";
    case Part::overlap:
      return "Work that should overlap no longer does: check the copy engines, "
             "CUDA_DEVICE_MAX_CONNECTIONS and CUDA_LAUNCH_BLOCKING";
    case Part::migration:
      return "Prefetches are slower: check the driver's nvidia_uvm module and the IOMMU";
    case Part::faults:
      return "Page faults cost more: check the driver's nvidia_uvm module and its uvm_perf "
             "parameters";
    case Part::placement:
      return "Pages are not where prefetch, advice or first touch should have put them";
    case Part::calls:
      return "Calls into the driver take the host longer";
    case Part::host:
      return "The host's CPU or memory is slower: check its load, clocks and NUMA node";
    case Part::peer:
      return "Traffic between the GPUs is slower: check NVLink, and ACS on the PCIe switches";
    case Part::latency:
      return "Round trips to the host take longer: check PCIe power management (ASPM), the IOMMU "
             "mode and the NUMA node";
    case Part::allocation:
      return "Allocating memory takes longer, or a pool no longer keeps what was freed: check the "
             "driver, and what else holds memory on the GPU";
    case Part::copying:
      return "The driver carries out small, batched or on-device copies more slowly: check the "
             "release of libcuda, and the load on the host's CPU";
    default:
      return nullptr;
  }
}

struct Suspicion {
  const JudgedRatio* ratio;
  Part part;
  // Whether the ratio sets the part against what it rests on, which rules that out.
  bool direct;
};

Suspicion suspect(const JudgedRatio& ratio) {
  // Under a calibration a ratio that fell is a failure only if its denominator slowed.
  if (!ratio.above() && ratio.when_low && !ratio.loss) {
    return {&ratio, *ratio.when_low, true};
  }
  const Part slow = (ratio.above() ? ratio.numerator : ratio.denominator).part;
  const Part other = (ratio.above() ? ratio.denominator : ratio.numerator).part;
  const auto below = foundations(slow);
  // A loss that both arms share sets neither against the other.
  if (ratio.loss && ratio.loss->shared) return {&ratio, slow, below.empty()};
  // What overlap gains depends on the link's share of the work, so it never rules the link out.
  return {&ratio, slow, below.empty() || (below.front() == other && slow != Part::overlap)};
}

// Whether what the suspect rests on has lost as much, which explains its loss. Their ratio can
// still have moved, since the other arm may spend only a share of its time on that part.
bool lost_no_more_than_foundation(const Suspicion& suspicion, const std::vector<Suspicion>& all) {
  constexpr double noise = 1.05;
  const auto below = foundations(suspicion.part);
  const auto& loss = suspicion.ratio->loss;
  return loss && !below.empty() && std::ranges::any_of(all, [&](const Suspicion& other) {
           return other.direct && other.part == below.front() && other.ratio->loss &&
                  other.ratio->loss->factor() * noise >= loss->factor();
         });
}

// Whether the link kept step with the GPU. If the GPU slowed, then so did the link.
bool link_kept_step(const JudgedRatio& ratio) {
  const bool held = ratio.loss ? ratio.loss->shared : ratio.verdict == Verdict::pass;
  return held && ratio.bound.value().baseline() != nullptr && ratio.numerator.part == Part::link &&
         ratio.denominator.part == Part::gpu;
}

std::string link_evidence(const Facts& facts) {
  const std::string loaded = value_of(facts, fact::link_loaded);
  const std::string best = value_of(facts, fact::link_best);
  if (loaded.empty() || loaded == unknown || loaded == best) return "";
  return ". Under load it ran at " + loaded + ", and its best is " + best;
}

}  // namespace

std::vector<Cause> diagnose(const JudgedRun& run) {
  std::vector<Suspicion> suspicions;
  // The failures that a change to the user's own code would explain, as the other arm held.
  std::set<std::string> of_own_code;
  bool in_step = false;
  for (const auto& scenario : run.scenarios) {
    for (const auto& ratio : scenario.ratios) {
      in_step |= link_kept_step(ratio);
      if (ratio.verdict != Verdict::fail) continue;
      suspicions.push_back(suspect(ratio));
      if (std::ranges::count(shipped_groups, scenario.group) == 0 &&
          !(ratio.loss && ratio.loss->shared)) {
        of_own_code.insert(ratio.id);
      }
    }
  }
  std::set<Part> proven;
  for (const auto& suspicion : suspicions) {
    if (suspicion.direct && !lost_no_more_than_foundation(suspicion, suspicions)) {
      proven.insert(suspicion.part);
    }
  }
  const bool everything = in_step && proven.contains(Part::gpu);

  std::map<Part, std::vector<std::string>> explained;
  for (const auto& suspicion : suspicions) {
    Part root = suspicion.part;
    for (const Part below : foundations(suspicion.part)) {
      if (!proven.contains(root) && proven.contains(below)) root = below;
    }
    add_once(explained[everything ? Part::gpu : root], suspicion.ratio->id);
  }

  std::vector<Cause> causes;
  for (auto& [part, ratios] : explained) {
    if (everything) {
      causes.push_back({"everything",
                        "Everything slowed together, the GPU and the link alike: check the power "
                        "state, the clocks and the hypervisor",
                        std::move(ratios)});
    } else if (const char* own =
                   headline_without_pcie(part, value_of(run.facts, fact::gpu_class))) {
      causes.push_back({std::string(name_of(part)), own, std::move(ratios)});
    } else if (const char* text = headline(part)) {
      causes.push_back({std::string(name_of(part)),
                        text + (part == Part::link ? link_evidence(run.facts) : ""),
                        std::move(ratios)});
    }
  }
  for (Cause& cause : causes) {
    if (std::ranges::all_of(cause.ratios, [&](auto& id) { return of_own_code.contains(id); })) {
      cause.headline = "A change to the code that you time. If there was none: " + cause.headline;
    }
  }
  return causes;
}

}  // namespace umgate
