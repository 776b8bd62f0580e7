#include "measure/needs.hpp"

#include <algorithm>

#include "cuda/allocate.hpp"

namespace umgate {
namespace {

void require(bool met, const char* reason) {
  if (!met) throw Skip(reason);
}

bool uses_managed_limit(Need need) { return need != Need::copy_engine && need != Need::second_gpu; }

}  // namespace

void check_needs(const Declaration& scenario, const std::vector<Gpu>& gpus, const Gpu& gpu,
                 const Settings& settings) {
  const auto needs = [&](Need need) { return std::ranges::count(scenario.needs, need) > 0; };
  const bool managed = std::ranges::any_of(scenario.needs, uses_managed_limit);
  const bool paging = std::ranges::any_of(
      scenario.needs, [](Need need) { return uses_managed_limit(need) && need != Need::managed; });
  if (managed && settings.managed_limit == 0U) throw LeftOut(managed_limit_is_zero);
  require(!managed || gpu.managed, "needs managed memory, and managedMemory is 0");
  require(!paging || gpu.concurrent, "needs demand paging, and concurrentManagedAccess is 0");
  require(!needs(Need::second_gpu) || gpus.size() > 1, "needs a second GPU");
  require(!needs(Need::system_memory) || gpu.pageable,
          "needs HMM or ATS, and pageableMemoryAccess is 0");
  require(!needs(Need::copy_engine) || gpu.copy_engines > 0, "needs a copy engine");
  require(!needs(Need::discard) || has_cuda_13(), "needs CUDA 13");
  if (needs(Need::discard) || (paging && needs(Need::second_gpu))) {
    require(std::ranges::all_of(gpus, &Gpu::concurrent), "needs demand paging on every GPU");
  }
  if (needs(Need::oversubscription)) {
    if (!settings.allow_oversubscription) throw LeftOut("needs --allow-oversubscription");
    require(!gpu.integrated, "an integrated GPU has no memory of its own to oversubscribe");
  }
}

}  // namespace umgate
