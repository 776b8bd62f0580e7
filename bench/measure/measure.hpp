#pragma once

#include <functional>

#include "measure/settings.hpp"
#include "model/result.hpp"

namespace umgate {

/// Whether more rounds could still change the verdict on what has been measured so far.
using Undecided = std::function<bool(const Attempt&)>;

/// Measures a scenario in this process, and returns the attempt with one process in it. A skip or
/// an error is in its status; only bad usage throws.
Attempt measure(const Declaration& scenario, const Settings& settings, const Undecided& undecided);

/// Reads the facts of the machine, without making a CUDA context. It throws as `measure` does.
Inspection inspect(const Settings& settings);

}  // namespace umgate
