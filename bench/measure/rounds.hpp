#pragma once

#include <random>
#include <vector>

#include "measure/sampler.hpp"

namespace umgate {

Sample take_sample(Sampler& sampler, Arm& arm);

/// One sample of every arm, in the order taken. The order is shuffled, so that drift and whatever
/// one arm leaves behind fall on all of them alike.
std::vector<Sample> run_round(Sampler& sampler, std::mt19937& shuffler);

}  // namespace umgate
