#include "cli/calibration_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include <umgate/error.hpp>

#include "cli/judge_setup.hpp"
#include "cuda/platform.hpp"
#include "judge/calibration.hpp"
#include "judge/machines.hpp"
#include "report/text/terminal.hpp"

namespace umgate {
namespace {

// ci/calibrate-gpus gives a file the same name.
std::string calibration_name(const Facts& facts) {
  std::string name = value_of(facts, fact::gpu_uuid);
  if (name.empty() || facts.contains(fact::machine)) {
    name = (facts.contains(fact::machine) ? facts.at(fact::machine) : "any") + "-" +
           value_of(facts, fact::gpu_name);
  }
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '.' && c != '_'; }, '-');
  return name + ".toml";
}

}  // namespace

CalibrationFiles::CalibrationFiles(fs::path output, const CommonOptions& options)
    : output_(std::move(output)), options_(options) {
  if (output_.empty()) {
    throw InputError("give --output FILE, such as thresholds/this-machine.toml, or a folder");
  }
  if (has_extension(output_, ".json")) {
    throw InputError(output_.string() +
                     ": --output names a result file; a calibration is a .toml file");
  }
  fs::create_directories(fs::absolute(output_).parent_path());
  for (const auto& path : is_folder() ? list_folder(output_) : std::vector{output_}) {
    if (!fs::is_regular_file(path) || fs::is_empty(path)) continue;
    if (is_folder() && !has_extension(path, ".toml")) continue;
    ThresholdFile file = read_threshold_file(path);
    if (file.calibration) calibrations_.push_back(std::move(file));
  }
}

void CalibrationFiles::make_room_for(const std::vector<JudgedRun>& runs) const {
  if (is_folder() || !calibrations_.empty()) return;
  std::set<std::pair<std::string, std::string>> keys;
  for (const Machine& machine : histories_of(runs)) {
    const JudgedRun& newest = runs[machine.places.back()];
    if (newest.facts.contains(fact::gpu_uuid)) keys.insert(key_of(empty_calibration(newest, "")));
  }
  if (keys.size() <= 1) return;
  if (output_.has_extension() || fs::exists(output_)) {
    throw InputError("these runs are of several GPUs; give --output a folder, or --machine POOL");
  }
  fs::create_directory(output_);
}

Judge CalibrationFiles::judge() const {
  Thresholds thresholds = thresholds_from(options_);
  for (const auto& file : calibrations_) thresholds.add(file);
  return {catalog(), std::move(thresholds), policy_from(options_)};
}

std::optional<ThresholdFile> CalibrationFiles::at(const fs::path& path) const {
  const auto found = std::ranges::find(calibrations_, path, &ThresholdFile::path);
  return found == calibrations_.end() ? std::nullopt : std::optional(*found);
}

fs::path CalibrationFiles::path_for(const JudgedRun& run) const {
  if (!is_folder()) return output_;
  const auto key = key_of(empty_calibration(run, ""));
  const auto found = std::ranges::find_if(calibrations_, [&](const ThresholdFile& file) {
    return key_of(file) == key && calibration_fits(file, run.facts, run.simulated);
  });
  return found != calibrations_.end() ? found->path : output_ / calibration_name(run.facts);
}

fs::path CalibrationFiles::path_judging(const JudgedRun& run) const {
  const ThresholdFile* narrowest = nullptr;
  for (const ThresholdFile& file : calibrations_) {
    if (!calibration_fits(file, run.facts, run.simulated)) continue;
    if (narrowest == nullptr || key_of(file) > key_of(*narrowest)) narrowest = &file;
  }
  return narrowest != nullptr ? narrowest->path : path_for(run);
}

std::string CalibrationFiles::change(const fs::path& path, Copy copy, const Change& change) {
  ThresholdFile written;
  fs::path kept;
  change_file(path, [&](const std::string& old_text) {
    const ThresholdFile file = change(
        old_text.empty() ? std::nullopt : std::optional(parse_threshold_file(old_text, path)));
    try {
      written = parse_threshold_file(calibration_text(file, old_text), path);
      if (!thresholds_) thresholds_ = thresholds_from(options_);
      thresholds_->add(written);
    } catch (const InputError& failure) {
      throw InputError(fmt::format("{}: was not written, since it could not have been loaded: {}",
                                   path.string(), failure.what()));
    }
    if (copy == Copy::kept && !old_text.empty()) kept = keep_copy(path);
    return written.text;
  });
  std::erase_if(calibrations_, [&](const ThresholdFile& file) { return file.path == path; });
  calibrations_.push_back(std::move(written));
  return kept.empty() ? "" : "kept the old file as " + inert(kept.string()) + '\n';
}

std::string CalibrationFiles::advice() const {
  if (!thresholds_ || calibrations_.empty()) return "";
  const ThresholdFile& written = calibrations_.back();
  const Calibration& calibration = written.calibration.value();
  const Bounds bounds = thresholds_from(options_).select(calibration.facts, calibration.simulated);
  for (const auto& loaded : bounds.files) {
    std::error_code not_a_file;
    if (fs::equivalent(loaded->path, written.path, not_a_file)) return "";
  }
  return fmt::format(
      "unless CMake's THRESHOLDS names it or its folder, it applies only after: export "
      "UMGATE_THRESHOLDS='{}'\n",
      inert(fs::absolute(output_).lexically_normal().string()));
}

std::pair<std::string, std::string> key_of(const ThresholdFile& file) {
  return {file.calibration.value().uuid, file.calibration.value().machine};
}

void refuse_simulated(const JudgedRun& run) {
  if (run.simulated && !platform::simulated()) {
    throw InputError(run.path.string() + ": is simulated, and so calibrates no GPU");
  }
}

}  // namespace umgate
