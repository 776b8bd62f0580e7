#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iomanip>
#include <sstream>

#include <umgate/error.hpp>

#include "support/dates.hpp"
#include "support/sizes.hpp"
#include "support/spelling.hpp"
#include "support/toml_table.hpp"
#include "thresholds/threshold_file.hpp"

namespace umgate {
namespace {

constexpr std::size_t largest_threshold_file = 256U << 10U;

const std::vector<std::string> baseline_keys = {"scenario",
                                                "revision",
                                                "value",
                                                "numerator_ms",
                                                "denominator_ms",
                                                "memory_latency_ns",
                                                "fast",
                                                "fast_numerator_ms",
                                                "fast_denominator_ms",
                                                "fast_min",
                                                "fast_max",
                                                "stalls",
                                                "numerator_spread",
                                                "denominator_spread",
                                                "date"};

double positive(const TomlTable& table, const std::string& key) {
  const double value = table.required_number(key);
  if (value <= 0) table.fail(key, "'" + key + "' must be above 0");
  return value;
}

double fraction(const TomlTable& table, const std::string& key) {
  const double value = positive(table, key);
  if (value >= 1) table.fail(key, "'" + key + "' is a fraction: 0.1 means 10%");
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

// Both sides are open where the entry says `report = true`.
Range read_range(const TomlTable& entry, const std::string& id) {
  Range range{entry.number("min"), entry.number("max")};
  if (entry.has("near") || entry.has("tolerance")) {
    if (range.min || range.max) entry.fail("near", "give 'near' or 'min' and 'max', not both");
    const double centre = positive(entry, "near");
    const double tolerance = fraction(entry, "tolerance");
    range = {centre * (1 - tolerance), centre * (1 + tolerance)};
  }
  if (entry.flag("report") == (range.min || range.max)) {
    entry.fail("report", "'" + id +
                             "' needs either a range ('min', 'max', or 'near' with 'tolerance') "
                             "or 'report = true'");
  }
  if (range.min && *range.min < 0) entry.fail("min", "'min' is negative, which no ratio is");
  if (range.max && *range.max <= range.min.value_or(0)) {
    entry.fail("max", fmt::format("the range of '{}' is empty: 'max' must be above {}", id,
                                  range.min.value_or(0)));
  }
  return range;
}

Basis read_basis(const TomlTable& entry) {
  if (!entry.has("basis")) return Basis::stated;
  std::vector<std::string> valid;
  for (const Basis basis : {Basis::measured, Basis::published, Basis::reasoned}) {
    if (valid.emplace_back(name_of(basis)) == entry.text("basis")) return basis;
  }
  entry.fail("basis", unknown_word("basis", entry.text("basis"), valid));
}

std::optional<EntryPair> read_entries(const TomlTable& entry, const std::string& id) {
  EntryPair pair{entry.text("numerator"), entry.text("denominator")};
  if (pair.numerator.empty() != pair.denominator.empty()) {
    entry.fail("numerator", "'" + id + "' needs both 'numerator' and 'denominator'");
  }
  if (pair.numerator.empty()) return std::nullopt;
  if (pair.numerator == pair.denominator) {
    entry.fail("numerator", "'" + id +
                                "' divides an entry by itself, which is always 1; to set one file "
                                "against another, use: umgate compare OLD NEW");
  }
  return pair;
}

// Dates are compared as text, to tell which of two entries is the newer.
std::string read_date(const TomlTable& table, const std::string& otherwise) {
  if (table.text("date").empty()) return otherwise;
  if (!is_day(day_of(table.text("date"))))
    table.fail("date", "'date' must start with a day, such as \"2026-01-31\"");
  return table.text("date");
}

Baseline read_baseline(const TomlTable& entry, const std::string& file_date) {
  const auto level = [&](const std::string& ratio, const std::string& prefix) {
    return Level{positive(entry, ratio), positive(entry, prefix + "numerator_ms") / 1e3,
                 positive(entry, prefix + "denominator_ms") / 1e3};
  };
  const auto if_given = [&](const std::string& key) {
    return entry.has(key) ? std::optional(positive(entry, key)) : std::nullopt;
  };
  const auto stalls = entry.number("stalls");
  if (stalls && (*stalls < 0 || *stalls > 1)) entry.fail("stalls", "'stalls' must be from 0 to 1");
  return {entry.text("scenario"),
          static_cast<int>(whole(entry, "revision", 1e9)),
          level("value", ""),
          entry.has("fast") ? std::optional(level("fast", "fast_")) : std::nullopt,
          if_given("numerator_spread").value_or(1),
          if_given("denominator_spread").value_or(1),
          if_given("memory_latency_ns").value_or(0) / 1e9,
          read_date(entry, file_date),
          {if_given("fast_min"), if_given("fast_max")},
          stalls};
}

Consent read_consent(const TomlTable& entry, const std::string& reason_key) {
  Consent consent{entry.text(reason_key), entry.text("until")};
  if (entry.has("until") && !is_day(consent.until)) {
    entry.fail("until", "'until' must be a day, such as \"2026-01-31\"");
  }
  return consent;
}

Bound& add_bound(ThresholdFile& file, const TomlTable& entry, const std::string& id) {
  return file.bounds.emplace_back(
      Bound{id, {}, read_entries(entry, id), file.size, file.path, entry.line()});
}

void read_ratios(const TomlTable& ratios, ThresholdFile& file) {
  for (const auto& id : ratios.keys()) {
    const TomlTable entry = ratios.table(id);
    entry.allow_only({"min", "max", "near", "tolerance", "report", "basis", "source", "numerator",
                      "denominator"});
    const Limit limit{read_range(entry, id), read_basis(entry), entry.text("source")};
    Bound& bound = add_bound(file, entry, id);
    if (entry.flag("report")) {
      bound.kind = Waiver{{limit.source}};
    } else {
      bound.kind = limit;
    }
  }
}

void read_benchmarks(const TomlTable& benchmarks, ThresholdFile& file) {
  for (const auto& pattern : benchmarks.keys()) {
    const TomlTable entry = benchmarks.table(pattern);
    entry.allow_only({"tolerance", "gate"});
    BenchmarkRule rule{.pattern = pattern, .file = file.path, .line = entry.line()};
    if (entry.has("tolerance")) rule.tolerance = fraction(entry, "tolerance");
    if (entry.has("gate")) rule.gate = entry.flag("gate");
    if (!rule.tolerance && !rule.gate) {
      benchmarks.fail(pattern, "'" + pattern + "' needs a 'tolerance', or 'gate = false'");
    }
    file.benchmarks.push_back(std::move(rule));
  }
  std::ranges::stable_sort(file.benchmarks, {}, [](const BenchmarkRule& rule) {
    const auto stars = std::ranges::count(rule.pattern, '*');
    return std::pair(stars - std::ssize(rule.pattern), stars);
  });
}

FirstBaseline read_first(const TomlTable& entry, const std::string& file_date) {
  auto valid = baseline_keys;
  valid.emplace_back("margin");
  entry.allow_only(valid);
  const double margin = entry.required_number("margin");
  if (margin < 0) entry.fail("margin", "'margin' is negative");
  return {read_baseline(entry, file_date), margin};
}

void read_calibration(const TomlTable& table, ThresholdFile& file) {
  table.allow_only({"uuid", "machine", "date", "runs", "tolerance", "simulated", "environment",
                    "baselines", "first"});
  Calibration& calibration = file.calibration.emplace();
  calibration.uuid = table.text("uuid");
  calibration.machine = table.text("machine");
  calibration.date = read_date(table, "");
  calibration.runs = whole(table, "runs", 1e9);
  calibration.tolerance = positive(table, "tolerance");
  calibration.simulated = table.flag("simulated");
  const TomlTable environment = table.table("environment");
  for (const auto& key : environment.keys()) calibration.facts[key] = environment.text(key);
  const TomlTable baselines = table.table("baselines");
  const auto firsts = table.has("first") ? std::optional(table.table("first")) : std::nullopt;
  for (Bound& bound : file.bounds) {
    // A limit or a waiver that someone added by hand stays what it is.
    if (!baselines.has(bound.id) || !bound.is<Limit>()) continue;
    const TomlTable entry = baselines.table(bound.id);
    entry.allow_only(baseline_keys);
    Calibrated calibrated{bound.range(), read_baseline(entry, calibration.date)};
    if (firsts && firsts->has(bound.id)) {
      calibrated.first = read_first(firsts->table(bound.id), calibration.date);
    }
    calibrated.source = source_of(bound);
    bound.kind = std::move(calibrated);
  }
}

void read_acceptance(const TomlTable& entry, const std::string& id, ThresholdFile& file) {
  auto valid = baseline_keys;
  valid.insert(valid.end(),
               {"reason", "until", "min", "max", "report", "absent", "numerator", "denominator"});
  entry.allow_only(valid);
  const bool absent = entry.flag("absent");
  const Range range = absent ? Range() : read_range(entry, id);
  const Consent consent = read_consent(entry, "reason");
  if (consent.reason.empty()) entry.fail("reason", "'" + id + "' needs a 'reason'");
  Bound& bound = add_bound(file, entry, id);
  if (absent || entry.flag("report")) {
    bound.kind = Waiver{consent, absent};
  } else {
    bound.kind = Accepted{{range, read_baseline(entry, file.calibration.value().date)}, consent};
  }
}

}  // namespace

bool is_day(const std::string& text) {
  std::tm day{};
  std::istringstream(text) >> std::get_time(&day, "%Y-%m-%d");
  // This moves a day that does not exist, such as 30 February, into the next month.
  timegm(&day);
  return text == fmt::format("{:04}-{:02}-{:02}", day.tm_year + 1900, day.tm_mon + 1, day.tm_mday);
}

ThresholdFile read_threshold_file(const fs::path& path) {
  return parse_threshold_file(read_file(path, largest_threshold_file), path);
}

ThresholdFile parse_threshold_file(const std::string& text, const fs::path& path) {
  const TomlTable root = TomlTable::parse(text, path);
  // A later format may have keys that this version does not know, so this comes before them.
  if (const double format = root.number("format").value_or(1);
      format != 1 && format != 2 && format != 3) {
    root.fail("format", fmt::format("umgate {} reads only formats 1 to 3; use a newer umgate",
                                    UMGATE_VERSION));
  }
  root.allow_only(
      {"format", "extends", "gpus", "size", "ratios", "benchmarks", "calibration", "accepted"});
  if (!root.has("format")) root.fail("format", "'format = 1' is missing");
  ThresholdFile file;
  file.path = path;
  file.text = text;
  file.extends = root.text("extends");
  file.extends_line = root.line("extends");
  file.gpus = root.texts("gpus");
  file.gpus_line = root.line("gpus");
  file.size = read_size(root);
  if (root.has("ratios")) read_ratios(root.table("ratios"), file);
  if (root.has("calibration")) read_calibration(root.table("calibration"), file);
  if (root.has("benchmarks")) {
    if (file.calibration) root.fail("benchmarks", "'benchmarks' does not belong in a calibration");
    read_benchmarks(root.table("benchmarks"), file);
  }
  if (root.has("accepted")) {
    if (!file.calibration) root.fail("accepted", "'accepted' belongs in a calibration");
    const TomlTable accepted = root.table("accepted");
    for (const auto& id : accepted.keys()) {
      for (const TomlTable& entry : accepted.tables(id)) read_acceptance(entry, id, file);
    }
  }
  return file;
}

}  // namespace umgate
