#include "measure/rounds.hpp"

#include <algorithm>

namespace umgate {

Sample take_sample(Sampler& sampler, Arm& arm) {
  const double seconds = sampler.sample(arm);
  return {{sampler.entry_name(arm), seconds}, static_cast<double>(arm.bytes())};
}

std::vector<Sample> run_round(Sampler& sampler, std::mt19937& shuffler) {
  auto order = sampler.arms();
  std::shuffle(order.begin(), order.end(), shuffler);
  std::vector<Sample> samples;
  samples.reserve(order.size());
  for (Arm* arm : order) samples.push_back(take_sample(sampler, *arm));
  return samples;
}

}  // namespace umgate
