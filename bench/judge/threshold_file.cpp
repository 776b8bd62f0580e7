#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <umgate/error.hpp>

#include "judge/bounds.hpp"
#include "judge/toml_table.hpp"
#include "judge/words.hpp"

namespace umgate {
namespace {

double positive(const TomlTable& table, const std::string& key) {
  const double value = table.required_number(key);
  if (value <= 0) table.fail(key, "'" + key + "' must be above 0");
  return value;
}

std::size_t whole(const TomlTable& table, const std::string& key, double limit) {
  const double value = positive(table, key);
  if (value != std::floor(value) || value > limit) {
    table.fail(key, fmt::format("'{}' must be a whole number, at most {:.0f}", key, limit));
  }
  return static_cast<std::size_t>(value);
}

std::size_t read_size(const TomlTable& root) {
  if (!root.has("size")) return default_size;
  if (!root.is_text("size")) return whole(root, "size", 0x1p50);
  try {
    return parse_size(root.text("size"));
  } catch (const InputError& failure) {
    root.fail("size", failure.what());
  }
}

void read_range(const TomlTable& entry, Bound& bound) {
  bound.min = entry.number("min");
  bound.max = entry.number("max");
  if (entry.has("near") || entry.has("tolerance")) {
    if (bound.min || bound.max) entry.fail("near", "give 'near' or 'min' and 'max', not both");
    const double centre = positive(entry, "near");
    const double tolerance = positive(entry, "tolerance");
    if (tolerance >= 1) entry.fail("tolerance", "'tolerance' is a fraction: 0.1 means 10%");
    bound.min = centre * (1 - tolerance);
    bound.max = centre * (1 + tolerance);
  }
  if (entry.flag("report") == (bound.min || bound.max)) {
    entry.fail("report", "'" + bound.id +
                             "' needs either a range ('min', 'max', or 'near' with 'tolerance') "
                             "or 'report = true'");
  }
  if (bound.min && *bound.min < 0) entry.fail("min", "'min' is negative, which no ratio is");
  if (bound.max && *bound.max <= bound.min.value_or(0)) {
    entry.fail("max", fmt::format("the range of '{}' is empty: 'max' must be above {}", bound.id,
                                  bound.min.value_or(0)));
  }
}

void read_bound(const TomlTable& entry, Bound& bound) {
  entry.allow_only(
      {"min", "max", "near", "tolerance", "report", "basis", "source", "numerator", "denominator"});
  read_range(entry, bound);
  bound.source = entry.text("source");
  bound.basis = entry.text("basis");
  const std::vector<std::string> bases = {"measured", "published", "reasoned"};
  if (entry.has("basis") && std::ranges::count(bases, bound.basis) == 0) {
    entry.fail("basis", unknown_word("basis", bound.basis, bases));
  }
  bound.numerator = entry.text("numerator");
  bound.denominator = entry.text("denominator");
  if (bound.numerator.empty() != bound.denominator.empty()) {
    entry.fail("numerator", "'" + bound.id + "' needs both 'numerator' and 'denominator'");
  }
}

void read_calibration(const TomlTable& table, ThresholdFile& file) {
  table.allow_only(
      {"uuid", "machine", "date", "runs", "tolerance", "simulated", "environment", "baselines"});
  Calibration& calibration = file.calibration.emplace();
  calibration.uuid = table.text("uuid");
  calibration.machine = table.text("machine");
  calibration.date = table.text("date");
  calibration.runs = whole(table, "runs", 1e9);
  calibration.tolerance = positive(table, "tolerance");
  calibration.simulated = table.flag("simulated");
  const TomlTable environment = table.table("environment");
  for (const auto& key : environment.keys()) calibration.facts[key] = environment.text(key);
  const TomlTable baselines = table.table("baselines");
  for (Bound& bound : file.bounds) {
    // A bound that someone added by hand has none.
    if (!baselines.has(bound.id)) continue;
    const TomlTable entry = baselines.table(bound.id);
    entry.allow_only(
        {"scenario", "revision", "value", "numerator_ms", "denominator_ms", "memory_latency_ns"});
    bound.baseline = {entry.text("scenario"), static_cast<int>(whole(entry, "revision", 1e9)),
                      positive(entry, "value"), positive(entry, "numerator_ms") / 1e3,
                      positive(entry, "denominator_ms") / 1e3};
    if (entry.has("memory_latency_ns")) {
      bound.baseline->memory_latency = positive(entry, "memory_latency_ns") / 1e9;
    }
  }
}

}  // namespace

ThresholdFile read_threshold_file(const fs::path& path) {
  const TomlTable root = TomlTable::read(path);
  // A later format may have keys that this version does not know, so this comes before them.
  if (root.number("format").value_or(threshold_format) != threshold_format) {
    root.fail("format", fmt::format("umgate {} reads only format {}; use a newer umgate",
                                    UMGATE_VERSION, threshold_format));
  }
  root.allow_only({"format", "extends", "gpus", "size", "ratios", "calibration"});
  if (!root.has("format")) root.fail("format", "'format = 1' is missing");
  ThresholdFile file;
  file.path = path;
  file.extends = root.text("extends");
  file.extends_line = root.line("extends");
  file.gpus = root.texts("gpus");
  file.gpus_line = root.line("gpus");
  file.size = read_size(root);
  if (root.has("ratios")) {
    const TomlTable ratios = root.table("ratios");
    for (const auto& id : ratios.keys()) {
      Bound& bound = file.bounds.emplace_back();
      bound.id = id;
      bound.size = file.size;
      bound.file = path;
      bound.line = ratios.line(id);
      read_bound(ratios.table(id), bound);
    }
  }
  if (root.has("calibration")) read_calibration(root.table("calibration"), file);
  return file;
}

std::string calibration_text(const ThresholdFile& file) {
  const auto quoted = TomlTable::quoted;
  const Calibration& calibration = file.calibration.value();
  std::string text = fmt::format(
      "# Written by umgate calibrate {}{}.\nformat = {}\nsize = {}\n", UMGATE_VERSION,
      calibration.simulated ? ", from SIMULATED runs" : "", threshold_format, file.size);
  for (const auto& gpu : file.gpus) text += fmt::format("gpus = [{}]\n", quoted(gpu));
  text += "\n[ratios]\n";
  for (const Bound& bound : file.bounds) {
    text += fmt::format("{} = {{ min = {:.6g}, max = {:.6g}, basis = \"measured\"",
                        quoted(bound.id), bound.min.value(), bound.max.value());
    if (!bound.numerator.empty()) {
      text += fmt::format(", numerator = {}, denominator = {}", quoted(bound.numerator),
                          quoted(bound.denominator));
    }
    text += " }\n";
  }
  text += "\n[calibration]\n";
  if (!calibration.uuid.empty()) text += fmt::format("uuid = {}\n", quoted(calibration.uuid));
  if (!calibration.machine.empty()) {
    text += fmt::format("machine = {}\n", quoted(calibration.machine));
  }
  text += fmt::format("date = {}\nruns = {}\ntolerance = {}\nsimulated = {}\n",
                      quoted(calibration.date), calibration.runs, calibration.tolerance,
                      calibration.simulated);
  text += "\n[calibration.baselines]\n";
  for (const Bound& bound : file.bounds) {
    const Baseline& seen = bound.baseline.value();
    text += fmt::format(
        "{} = {{ scenario = {}, revision = {}, value = {:.6g}, numerator_ms = {:.6g}, "
        "denominator_ms = {:.6g}",
        quoted(bound.id), quoted(seen.scenario), seen.revision, seen.value,
        seen.numerator_seconds * 1e3, seen.denominator_seconds * 1e3);
    if (seen.memory_latency > 0) {
      text += fmt::format(", memory_latency_ns = {:.4g}", seen.memory_latency * 1e9);
    }
    text += " }\n";
  }
  text += "\n[calibration.environment]\n";
  for (const auto& [key, value] : calibration.facts) {
    text += fmt::format("{} = {}\n", quoted(key), quoted(value));
  }
  return text;
}

}  // namespace umgate
