#pragma once

#include <functional>
#include <memory>
#include <utility>

#include <umgate/device.hpp>

#include "measure/sampler.hpp"

namespace umgate {

/// A scenario that is set up on its GPUs, so that its arms can be sampled.
struct Stage {
  /// Null unless the scenario needs a second GPU.
  std::unique_ptr<Device> peer;
  std::unique_ptr<Device> device;
  Sampler sampler;

  Stage(const Declaration& scenario, std::unique_ptr<Device> second, std::unique_ptr<Device> first,
        std::function<double()> link_rate, bool hold)
      : peer(std::move(second)),
        device(std::move(first)),
        sampler(scenario, *device, std::move(link_rate), hold) {}
};

}  // namespace umgate
