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
};

/// Reads format 1 or 2. Throws InputError, naming the file, the line and the cause.
ThresholdFile read_threshold_file(const fs::path& path);
ThresholdFile parse_threshold_file(const std::string& text, const fs::path& path);

/// The TOML of a file that has a calibration, in format 2.
std::string calibration_text(const ThresholdFile& file);

/// Whether the text is a real day, written as 2026-01-31.
bool is_day(const std::string& text);

}  // namespace umgate
