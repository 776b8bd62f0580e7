#pragma once

// The two HTML comments between which `umgate publish` writes, and the record in the first.

#include <map>
#include <optional>
#include <string>

#include "support/files.hpp"

namespace umgate {

/// Raise it when a key changes its meaning, and go on reading the older ones.
inline constexpr int marker_format = 1;

/// What was published, as far as `--check` needs it.
struct Published {
  double tolerance = 0;
  std::string gpu;
  std::size_t size = 0;
  bool simulated = false;
  std::map<std::string, double> ratios;
};

/// `body` between its markers, with no line end after the last.
std::string marked_block(const Published& published, const std::string& body);

/// A Markdown file with one pair of markers.
class Lesson {
 public:
  /// Throws InputError, naming the file, the line, the cause and the lines to paste.
  explicit Lesson(const fs::path& path);

  /// Nothing while the marker is bare.
  [[nodiscard]] const std::optional<Published>& published() const { return published_; }
  /// "file:line" of the first marker.
  [[nodiscard]] const std::string& place() const { return place_; }

  /// The file's bytes, with `block` in its own line ends in place of the markers and their content.
  [[nodiscard]] std::string with(const std::string& block) const;

 private:
  std::string text_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::string place_;
  std::optional<Published> published_;
};

}  // namespace umgate
