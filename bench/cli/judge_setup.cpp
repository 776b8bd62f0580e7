#include "cli/judge_setup.hpp"

#include <umgate/error.hpp>

#include "cli/stored_runs.hpp"
#include "support/dates.hpp"

namespace umgate {

Policy policy_from(const CommonOptions& options) {
  return {.strict = options.strict,
          .require = options.require,
          .gpu = options.gpu,
          .machine = options.machine,
          .size = options.sizes.front(),
          .today = timestamp(),
          .must_catch = options.must_catch};
}

Thresholds thresholds_from(const CommonOptions& options) {
  return {options.thresholds, options.shipped_thresholds};
}

Judge judge_from(const CommonOptions& options) {
  return {catalog(), thresholds_from(options), policy_from(options)};
}

Judge uncalibrated_judge_from(const CommonOptions& options, const std::vector<ThresholdFile>& old) {
  Thresholds thresholds = thresholds_from(options);
  for (const auto& file : old) thresholds.add(file);
  thresholds.ignore_calibrations();
  Policy policy = policy_from(options);
  std::erase(policy.require, "calibration");
  policy.must_catch.reset();
  return {catalog(), std::move(thresholds), std::move(policy)};
}

void bind_tolerance(OptionList& list, Tolerance& tolerance) {
  list.fraction("tolerance", tolerance.least, {0.001, 0.99},
                "the least margin, as 5% or 0.05 (default: by the kind of work)")
      .from_environment = true;
  list.fraction("host-tolerance", tolerance.host, {0, 10},
                "the least margin of ratios that follow the host's speed")
      .from_environment = true;
}

std::vector<JudgedRun> judge_operands(const Judge& judge, const CommonOptions& options) {
  if (options.operands.empty()) throw InputError("name at least one result file or folder");
  return judge_stored(judge, {options.operands.begin(), options.operands.end()});
}

}  // namespace umgate
