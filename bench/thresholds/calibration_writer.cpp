#include <fmt/format.h>

#include <map>

#include "support/toml_comments.hpp"
#include "support/toml_writer.hpp"
#include "thresholds/threshold_file.hpp"

namespace umgate {
namespace {

using Row = TomlWriter::Row;

// The reader puts what stood under [accepted] among the other bounds. A waiver that has no reason
// can only have stood under [ratios].
bool was_accepted(const Bound& bound) {
  return !source_of(bound).empty() && bound.consent() != nullptr;
}

void add_range(Row& row, const Bound& bound) {
  const auto [min, max] = bound.range();
  if (min) row.emplace_back("min", *min);
  if (max) row.emplace_back("max", *max);
  if (bound.is<Waiver>()) row.emplace_back(bound.excuses_absence() ? "absent" : "report", true);
  if (bound.entries) {
    row.emplace_back("numerator", bound.entries->numerator);
    row.emplace_back("denominator", bound.entries->denominator);
  }
}

void add_level(Row& row, const Level& level, const std::string& ratio, const std::string& prefix) {
  row.emplace_back(ratio, level.ratio);
  row.emplace_back(prefix + "numerator_ms", level.numerator * 1e3);
  row.emplace_back(prefix + "denominator_ms", level.denominator * 1e3);
}

void add_baseline(Row& row, const Baseline& baseline) {
  row.emplace_back("scenario", baseline.scenario);
  row.emplace_back("revision", std::int64_t{baseline.revision});
  row.emplace_back("date", baseline.date);
  add_level(row, baseline.median, "value", "");
  if (baseline.fast) add_level(row, *baseline.fast, "fast", "fast_");
  if (baseline.reached.min) row.emplace_back("fast_min", *baseline.reached.min);
  if (baseline.reached.max) row.emplace_back("fast_max", *baseline.reached.max);
  if (baseline.stalls) row.emplace_back("stalls", *baseline.stalls);
  row.emplace_back("numerator_spread", baseline.numerator_spread);
  row.emplace_back("denominator_spread", baseline.denominator_spread);
  if (baseline.memory_latency > 0) {
    row.emplace_back("memory_latency_ns", baseline.memory_latency * 1e9);
  }
}

void write_ratios(TomlWriter& toml, const std::vector<Bound>& bounds) {
  toml.table("ratios");
  for (const Bound& bound : bounds) {
    if (was_accepted(bound)) continue;
    Row row;
    add_range(row, bound);
    const auto* limit = std::get_if<Limit>(&bound.kind);
    if (limit != nullptr && limit->basis != Basis::stated)
      row.emplace_back("basis", basis_text(bound));
    if (!source_of(bound).empty()) row.emplace_back("source", source_of(bound));
    toml.row(bound.id, row);
  }
}

void write_accepted(TomlWriter& toml, const std::vector<Bound>& bounds) {
  std::map<std::string, std::vector<Row>> by_ratio;
  for (const Bound& bound : bounds) {
    if (!was_accepted(bound)) continue;
    Row& row = by_ratio[bound.id].emplace_back();
    row.emplace_back("reason", bound.consent()->reason);
    if (!bound.consent()->until.empty()) row.emplace_back("until", bound.consent()->until);
    add_range(row, bound);
    if (const Baseline* baseline = bound.baseline()) add_baseline(row, *baseline);
  }
  if (!by_ratio.empty()) toml.table("accepted");
  for (const auto& [id, rows] : by_ratio) toml.rows(id, rows);
}

void write_baselines(TomlWriter& toml, const std::vector<Bound>& bounds) {
  std::vector<std::pair<std::string, Row>> firsts;
  toml.table("calibration.baselines");
  for (const Bound& bound : bounds) {
    const auto* calibrated = std::get_if<Calibrated>(&bound.kind);
    if (calibrated == nullptr) continue;
    Row row;
    add_baseline(row, calibrated->baseline);
    toml.row(bound.id, row);
    if (!calibrated->first) continue;
    firsts.emplace_back(bound.id, Row{{"margin", calibrated->first->margin}});
    add_baseline(firsts.back().second, calibrated->first->baseline);
  }
  if (!firsts.empty()) toml.table("calibration.first");
  for (const auto& [id, row] : firsts) toml.row(id, row);
}

}  // namespace

std::string calibration_text(const ThresholdFile& file, const std::string& old_text) {
  const Calibration& calibration = file.calibration.value();
  TomlWriter toml;
  toml.value("format", std::int64_t{3});
  if (!file.extends.empty()) toml.value("extends", file.extends);
  toml.value("size", static_cast<std::int64_t>(file.size));
  if (!file.gpus.empty()) toml.value("gpus", file.gpus);
  write_ratios(toml, file.bounds);
  write_accepted(toml, file.bounds);

  toml.table("calibration");
  if (!calibration.uuid.empty()) toml.value("uuid", calibration.uuid);
  if (!calibration.machine.empty()) toml.value("machine", calibration.machine);
  toml.value("date", calibration.date);
  toml.value("runs", static_cast<std::int64_t>(calibration.runs));
  toml.value("tolerance", calibration.tolerance);
  toml.value("simulated", calibration.simulated);
  write_baselines(toml, file.bounds);
  toml.table("calibration.environment");
  for (const auto& [key, value] : calibration.facts) toml.value(key, value);
  // The first comment is umgate's own, and is written anew.
  const std::string own = "# Written by umgate ";
  return fmt::format("{}{}{}.\n{}", own, UMGATE_VERSION,
                     calibration.simulated ? ", from SIMULATED runs" : "",
                     with_comments_of(old_text, toml.text(), own));
}

}  // namespace umgate
