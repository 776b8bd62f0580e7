#include "cli/calibration_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <umgate/error.hpp>

#include "cli/judge_setup.hpp"
#include "cuda/platform.hpp"
#include "report/text/terminal.hpp"

namespace umgate {
namespace {

// It is a copy, so that there is no moment without a calibration. Only .toml files are loaded.
fs::path keep_old(const fs::path& output) {
  if (!fs::is_regular_file(output)) return {};
  fs::path kept = output.string() + ".old";
  for (int number = 2; fs::exists(kept); ++number) {
    kept = fmt::format("{}.old{}", output.string(), number);
  }
  replace_file(kept, read_file(output, 64U << 20U));
  return kept;
}

std::string how_to_apply(const ThresholdFile& file, const CommonOptions& options) {
  const Calibration& calibration = file.calibration.value();
  try {
    const Bounds bounds = thresholds_from(options).select(calibration.facts, calibration.simulated);
    const bool applies = std::ranges::any_of(bounds.files, [&](const auto& loaded) {
      std::error_code not_a_file;
      return fs::equivalent(loaded->path, file.path, not_a_file);
    });
    if (applies) return "";
  } catch (const InputError& failure) {
    return fmt::format("the threshold files no longer load together: {}\n", inert(failure.what()));
  }
  return fmt::format(
      "unless CMake's THRESHOLDS names it or its folder, it applies only after: export "
      "UMGATE_THRESHOLDS='{}'\n",
      inert(fs::absolute(file.path).lexically_normal().string()));
}

}  // namespace

void prepare_calibration_path(const fs::path& output) {
  if (output.empty()) throw InputError("give --output FILE, such as thresholds/this-machine.toml");
  if (fs::is_directory(output)) {
    throw InputError(output.string() + ": --output needs a file's name");
  }
  if (has_extension(output, ".json")) {
    throw InputError(output.string() +
                     ": --output names a result file; a calibration is a .toml file");
  }
  fs::create_directories(fs::absolute(output).parent_path());
}

void refuse_simulated(const JudgedRun& run) {
  if (run.simulated && !platform::simulated()) {
    throw InputError(run.path.string() + ": is simulated, and so calibrates no GPU");
  }
}

std::string write_calibration(const ThresholdFile& file, const CommonOptions& options) {
  const fs::path kept = keep_old(file.path);
  replace_file(file.path, calibration_text(file));
  return (kept.empty() ? "" : "kept the old file as " + inert(kept.string()) + '\n') +
         how_to_apply(file, options);
}

}  // namespace umgate
