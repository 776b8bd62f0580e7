#pragma once

// A series of unchanged runs on one host, played to the judge as if each were measured live.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "judge/judge.hpp"

namespace umgate {

/// Changes the time of one sample, to inject a loss.
using Injection = std::function<void(Sample&)>;

/// Makes every sample of these entries take longer by `factor`.
Injection slower(std::vector<std::string> entries, double factor);

class RecordedHost {
 public:
  /// The seconds that a gate may wait, as `--patience` has by default.
  static constexpr double patience = 180;

  /// Throws InputError if the folder holds too few runs to calibrate on some and gate on others.
  explicit RecordedHost(const fs::path& folder);

  /// The same host without `count` runs from `first` on. The later ones move up.
  [[nodiscard]] RecordedHost without(std::size_t first, std::size_t count) const;

  /// The same host with the rounds of each process repeated until there are this many.
  [[nodiscard]] RecordedHost with_rounds(std::size_t rounds) const;

  [[nodiscard]] std::size_t size() const { return runs_.size(); }
  [[nodiscard]] double seconds_a_run() const { return length() / static_cast<double>(size()); }

  /// One run as `judge` would have had it measured, with no confirming and no waiting.
  [[nodiscard]] Run run(std::size_t place, const Judge& judge, const Injection& inject = {}) const;

  /// A gate that starts at one run, and gets the next recorded process whenever it asks for one.
  /// The series is a loop, so a gate that starts near its end can still wait. It measures only the
  /// scenario `only`, unless that is empty.
  [[nodiscard]] Run gate(std::size_t start, const Judge& judge, const std::string& only = "",
                         const Injection& inject = {}) const;

 private:
  struct Recording {
    /// One attempt of one process for each scenario.
    std::map<std::string, Attempt> attempts;
    /// Until the next run began.
    double seconds = 0;
  };

  RecordedHost() = default;
  [[nodiscard]] double length() const;
  void add_process(Attempt& attempt, std::size_t place, const Judge& judge,
                   const Injection& inject) const;

  std::vector<Recording> runs_;
};

}  // namespace umgate
