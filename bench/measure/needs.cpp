#include "measure/needs.hpp"

#include <algorithm>

#include "cuda/allocate.hpp"

namespace umgate {
namespace {

void require(bool met, const char* reason) {
  if (!met) throw Skip(reason);
}

bool uses_managed_limit(Need need) { return need != Need::copy_engine && need != Need::second_gpu; }

bool needs_paging(const Declaration& scenario) {
  return std::ranges::any_of(
      scenario.needs, [](Need need) { return uses_managed_limit(need) && need != Need::managed; });
}

}  // namespace

void check_known_needs(const Declaration& scenario, const Facts& machine,
                       const Settings& settings) {
  const auto needs = [&](Need need) { return std::ranges::count(scenario.needs, need) > 0; };
  const auto has = [&](const char* key) { return value_of(machine, key) != "0"; };
  const bool managed = std::ranges::any_of(scenario.needs, uses_managed_limit);
  if (managed && settings.managed_limit == 0U) throw LeftOut(managed_limit_is_zero);
  require(!managed || has(fact::managed), "needs managed memory, and managedMemory is 0");
  require(!needs_paging(scenario) || has(fact::concurrent),
          "needs demand paging, and concurrentManagedAccess is 0");
  require(!needs(Need::migration) || value_of(machine, fact::gpu_class) != "integrated",
          "needs memory to migrate to, and an integrated GPU migrates nothing");
  require(!needs(Need::second_gpu) || value_of(machine, fact::gpu_count) != "1",
          "needs a second GPU");
  require(!needs(Need::system_memory) || has(fact::pageable),
          "needs HMM or ATS, and pageableMemoryAccess is 0");
  require(!needs(Need::copy_engine) || has("attribute.asyncEngineCount"), "needs a copy engine");
  if (needs(Need::oversubscription)) {
    if (!settings.allow_oversubscription) throw LeftOut("needs --allow-oversubscription");
    require(value_of(machine, fact::gpu_class) != "integrated",
            "an integrated GPU has no memory of its own to oversubscribe");
  }
}

void check_needs(const Declaration& scenario, const std::vector<Gpu>& gpus, const Facts& machine,
                 const Settings& settings) {
  const auto needs = [&](Need need) { return std::ranges::count(scenario.needs, need) > 0; };
  check_known_needs(scenario, machine, settings);
  require(!needs(Need::discard) || has_cuda_13(), "needs CUDA 13");
  if (needs(Need::discard) || (needs_paging(scenario) && needs(Need::second_gpu))) {
    require(std::ranges::all_of(gpus, &Gpu::concurrent), "needs demand paging on every GPU");
  }
}

}  // namespace umgate
