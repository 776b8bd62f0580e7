#pragma once

// A threshold file in memory, and the bounds that several of them give one GPU.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <umgate/scenario.hpp>

#include "judge/facts.hpp"
#include "judge/files.hpp"

namespace umgate {

inline constexpr int threshold_format = 1;

/// What a calibration saw of one ratio.
struct Baseline {
  std::string scenario;
  int revision = 1;
  double value = 0;
  /// The arms' times tell a loss from a gain.
  double numerator_seconds = 0;
  double denominator_seconds = 0;
  /// Of the host, in seconds; or 0. It tells a busy host from a loss.
  double memory_latency = 0;
};

struct Bound {
  std::string id;
  /// With neither, the ratio is only reported.
  std::optional<double> min;
  std::optional<double> max;
  /// "measured", "published", "reasoned", or empty.
  std::string basis;
  std::string source;
  /// Full names of two entries, for a ratio that no scenario declares; otherwise empty.
  std::string numerator;
  std::string denominator;
  std::optional<Baseline> baseline;
  std::size_t size = default_size;
  fs::path file;
  std::size_t line = 0;
};

/// "40.0 to 200.0", "at least 2.00", "at most 1.05" or "none".
std::string range_text(const Bound& bound);

/// "measured", "published", "reasoned", "calibrated" or "stated".
std::string basis_text(const Bound& bound);

/// One plus the margin of a calibrated bound.
double margin_factor(const Bound& bound);

struct Calibration {
  /// The key: a UUID, or a machine's name. With neither it holds for every GPU of its name.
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
  std::string extends;
  std::size_t extends_line = 0;
  std::vector<std::string> gpus;
  std::size_t gpus_line = 0;
  std::size_t size = default_size;
  std::optional<Calibration> calibration;
  std::vector<Bound> bounds;
};

/// Throws InputError, naming the file, the line and the cause.
ThresholdFile read_threshold_file(const fs::path& path);

/// The TOML of a calibration.
std::string calibration_text(const ThresholdFile& file);

/// The files that apply to one GPU, the nearest first.
struct Bounds {
  std::vector<std::shared_ptr<const ThresholdFile>> files;

  /// Why files that might have been expected to apply do not.
  std::vector<std::string> notes;

  struct Match {
    /// Null where the ratio is only reported.
    const Bound* bound = nullptr;
    /// Why a nearer bound was set aside, if one was.
    std::string set_aside;
    bool other_size = false;
  };

  /// The nearest bound that holds for this revision of `scenario` at this size.
  [[nodiscard]] Match find(const std::string& id, const Declaration& scenario,
                           std::size_t size) const;

  /// The nearest bound that is a direction or the user's own limit, not one machine's figure. Work
  /// that has stopped happening is fast too, and only such a bound tells that from a gain.
  [[nodiscard]] const Bound* backstop(const std::string& id, const Declaration& scenario,
                                      std::size_t size) const;

  /// The nearest entry of each ratio, at any size.
  [[nodiscard]] std::vector<const Bound*> nearest() const;

  /// The nearest calibration, or null.
  [[nodiscard]] const ThresholdFile* calibration() const;
};

}  // namespace umgate
