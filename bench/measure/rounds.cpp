#include "measure/rounds.hpp"

#include <algorithm>

namespace umgate {

std::vector<Sample> run_round(Sampler& sampler, std::mt19937& shuffler) {
  auto order = sampler.arms();
  std::shuffle(order.begin(), order.end(), shuffler);
  std::vector<Sample> samples;
  samples.reserve(order.size());
  for (Arm* arm : order) {
    const double seconds = sampler.sample(*arm);
    samples.push_back({{sampler.entry_name(*arm), seconds}, static_cast<double>(arm->bytes())});
  }
  return samples;
}

}  // namespace umgate
