#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/facts.hpp"
#include "thresholds/bound.hpp"

namespace umgate {

/// What a file that `calibrate` or `accept` wrote says about itself.
struct Calibration {
  /// The key is a UUID, or else a pool's name. With neither it holds for every GPU of its name.
  std::string uuid;
  std::string machine;
  std::string date;
  std::size_t runs = 0;
  double tolerance = 0;
  bool simulated = false;
  Facts facts;
};

/// How `compare` treats the benchmarks that a name or a pattern stands for. Each `*` is any text.
struct BenchmarkRule {
  std::string pattern;
  /// The margin, as a fraction.
  std::optional<double> tolerance = {};
  /// If false, they are only reported.
  std::optional<bool> gate = {};
  fs::path file = {};
  std::size_t line = 0;

  [[nodiscard]] bool matches(const std::string& name) const;
};

struct ThresholdFile {
  fs::path path;
  /// As it was read. A run keeps this beside its verdict.
  std::string text;
  std::string extends;
  std::size_t extends_line = 0;
  std::vector<std::string> gpus;
  std::size_t gpus_line = 0;
  std::size_t size = default_size;
  std::optional<Calibration> calibration;
  /// In a calibration, what was accepted stands here beside the bound that it lifts.
  std::vector<Bound> bounds;
  /// The most exact first: the fewer names a pattern can stand for, the earlier it is.
  std::vector<BenchmarkRule> benchmarks;
};

/// Whether a file that has a calibration is of the GPU, or of the pool, that `facts` describes.
bool calibration_fits(const ThresholdFile& file, const Facts& facts, bool simulated);

/// Reads formats 1 to 3. Throws InputError, naming the file, the line and the cause.
ThresholdFile read_threshold_file(const fs::path& path);
ThresholdFile parse_threshold_file(const std::string& text, const fs::path& path);

/// The TOML of a file that has a calibration, in format 3. It keeps the comments of `old_text`.
std::string calibration_text(const ThresholdFile& file, const std::string& old_text = "");

/// Whether the text is a real day, written as 2026-01-31.
bool is_day(const std::string& text);

}  // namespace umgate
