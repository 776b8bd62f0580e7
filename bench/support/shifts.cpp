#include "support/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "support/statistics.hpp"

namespace umgate {
namespace {

constexpr std::size_t shortest_level = 3;
constexpr std::size_t shortest_slope = 5;
// A longer line is fitted in parts, which keeps the search linear.
constexpr std::size_t longest_line = 200;
// In standard deviations. A host's noise has long tails, and lasts over several readings.
constexpr double clearance = 5;

// The least-squares line through the values from `first` up to `end`.
struct Line {
  std::size_t first = 0;
  std::size_t end = 0;
  double mean = 0;
  double slope = 0;
  // The sum of the squares that it leaves.
  double misfit = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
  [[nodiscard]] double middle() const { return static_cast<double>(first + end - 1) / 2; }
  [[nodiscard]] double at(std::size_t place) const {
    return mean + slope * (static_cast<double>(place) - middle());
  }
};

class LineFitter {
 public:
  explicit LineFitter(const std::vector<double>& values) : sums_(1) {
    for (std::size_t place = 0; place < values.size(); ++place) {
      const double value = values[place] - values.front();
      const Sums last = sums_.back();
      sums_.push_back({last.values + value, last.squares + value * value,
                       last.moments + value * static_cast<double>(place)});
    }
  }

  // It slopes only if that lowers the misfit by more than `price`, which is then added to it.
  [[nodiscard]] Line line(std::size_t first, std::size_t end, double price) const {
    const Sums& before = sums_[first];
    const Sums& after = sums_[end];
    const auto count = static_cast<double>(end - first);
    const double sum = after.values - before.values;
    Line line{first, end, sum / count, 0, after.squares - before.squares - sum * sum / count};
    if (end - first < shortest_slope) return line;
    const double moment = after.moments - before.moments - sum * line.middle();
    const double slope = moment * 12 / (count * (count * count - 1));
    if (slope * moment > price) {
      line.slope = slope;
      line.misfit += price - slope * moment;
    }
    return line;
  }

  // The lines with the least misfit, where each one costs `price`.
  [[nodiscard]] std::vector<Line> best_lines(double price) const {
    std::vector<double> costs(sums_.size(), std::numeric_limits<double>::infinity());
    std::vector<Line> last(sums_.size());
    costs[0] = 0;
    for (std::size_t end = 1; end < sums_.size(); ++end) {
      for (std::size_t first = end - std::min(end, longest_line); first < end; ++first) {
        const Line tried = line(first, end, price);
        if (costs[first] + tried.misfit + price >= costs[end]) continue;
        costs[end] = costs[first] + tried.misfit + price;
        last[end] = tried;
      }
    }
    std::vector<Line> lines;
    for (std::size_t end = sums_.size() - 1; end > 0; end = last[end].first) {
      lines.insert(lines.begin(), last[end]);
    }
    return lines;
  }

 private:
  struct Sums {
    double values = 0;
    double squares = 0;
    double moments = 0;
  };
  std::vector<Sums> sums_;
};

// How far each reading but the first and the last lies from the mean of its neighbours, which a
// slope does not affect.
std::vector<double> kinks_in(std::span<const Observation> readings) {
  std::vector<double> kinks;
  for (std::size_t place = 2; place < readings.size(); ++place) {
    const double between = (readings[place].value + readings[place - 2].value) / 2;
    kinks.push_back(std::abs(readings[place - 1].value - between));
  }
  return kinks;
}

// The standard deviation. The two greatest kinks may be those around one step.
double deviation_of(const std::vector<Observation>& readings) {
  auto kinks = kinks_in(readings);
  if (kinks.size() < 3) return 0;
  std::ranges::sort(kinks);
  kinks.resize(kinks.size() - 2);
  constexpr double median_kink = 0.826;
  return median(std::move(kinks)) / median_kink;
}

// How far `values[place]` lies over the lowest value of the day before or after it: up to the first
// change of conditions, and in all.
std::pair<double, double> rise_at(const std::vector<Observation>& readings,
                                  const std::vector<double>& values, std::size_t place,
                                  bool after) {
  constexpr double day = 20 * 3600;
  const std::size_t most = std::min(after ? values.size() - 1 - place : place, longest_line / 4);
  std::pair<double, double> rise = {0, 0};
  bool altered = false;
  for (std::size_t steps = 1; steps <= most; ++steps) {
    const std::size_t other = after ? place + steps : place - steps;
    if (std::abs(readings[other].seconds - readings[place].seconds) > day) break;
    altered = altered || readings[after ? other : other + 1].altered;
    rise.second = std::max(rise.second, values[place] - values[other]);
    if (!altered) rise.first = rise.second;
  }
  return rise;
}

// Readings of one day may share a neighbour's spell, which their scatter does not show. This is the
// height of the greatest such spell that had no reason to come, or none to go.
double greatest_spell(const std::vector<Observation>& readings) {
  std::vector<double> values;
  for (std::size_t place = 0; place < readings.size(); ++place) {
    const auto [low, high] = std::minmax(readings[std::max<std::size_t>(place, 1) - 1].value,
                                         readings[std::min(place + 1, readings.size() - 1)].value);
    values.push_back(std::clamp(readings[place].value, low, high));
  }
  double height = 0;
  for (std::size_t place = 0; place < values.size(); ++place) {
    const auto came = rise_at(readings, values, place, false);
    const auto went = rise_at(readings, values, place, true);
    height =
        std::max({height, std::min(came.first, went.second), std::min(came.second, went.first)});
  }
  return height;
}

class ShiftFinder {
 public:
  ShiftFinder(const std::vector<Observation>& readings, double least, double noise)
      : readings_(readings), least_(least), noise_(noise), places_(readings.size()) {
    std::iota(places_.begin(), places_.end(), 0);
    const auto [lowest, highest] = std::ranges::minmax(values());
    if (highest - lowest < std::max(least, noise)) return;
    // Even exact values do not lie on straight lines, so some noise is always assumed.
    const double variance =
        std::pow(std::max(deviation_of(readings), std::min(least / 6, 0.0035)), 2);
    const double price = variance * (4 + 2 * std::log(static_cast<double>(readings.size())));
    do {
      lines_ = LineFitter(values()).best_lines(price);
    } while (drop_spikes());
  }

  [[nodiscard]] std::vector<Shift> shifts() const {
    // A few readings can agree by chance, so their own noise is not yet trusted.
    const double bar =
        std::max({least_, noise_, 8 * least_ / static_cast<double>(readings_.size())});
    std::vector<Shift> found;
    std::vector<Shift> parts;
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      const Line& line = lines_[index];
      Shift part{line.first, line.end - 1, line.at(line.end - 1) - line.at(line.first), true};
      if (index > 0) {
        const Line& before = lines_[index - 1];
        const Shift jump{line.first - 1, line.first,
                         line.at(line.first) - before.at(line.first - 1)};
        const double slope = (line.slope + before.slope) / 2;
        if (std::abs(jump.amount - slope) >= step_bar(before, line, bar)) {
          found.push_back(jump);
        } else if (line.slope != 0) {
          part.amount += jump.amount;
          if (before.slope == 0) part.from = foot_of(line, before);
        } else if (before.slope != 0 && !parts.empty() && parts.back().to == jump.from) {
          parts.back().amount += jump.amount;
          parts.back().to = foot_of(before, line);
        } else if (std::abs(jump.amount) >= bar / 2) {
          parts.push_back(jump);
        }
      }
      if (line.slope != 0) parts.push_back(part);
    }
    for (const Shift& drift : joined(parts)) {
      if (drift.gradual && std::abs(drift.amount) >= bar) found.push_back(drift);
    }
    for (Shift& shift : found) {
      shift.from = places_[shift.from];
      shift.to = places_[shift.to];
    }
    std::ranges::stable_sort(found, {}, &Shift::from);
    return found;
  }

 private:
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> kept;
    kept.reserve(places_.size());
    for (const std::size_t place : places_) kept.push_back(readings_[place].value);
    return kept;
  }

  [[nodiscard]] bool confirmed_at(std::size_t edge) const {
    return readings_[places_[edge]].confirmed && !readings_[places_[edge - 1]].confirmed;
  }

  // Whether a short line may begin or end at this edge between two values.
  [[nodiscard]] bool explained(std::size_t edge) const {
    if (edge == 0 || edge == places_.size()) return true;
    bool altered = false;
    for (std::size_t place = places_[edge - 1]; place < places_[edge]; ++place) {
      altered = altered || readings_[place + 1].altered;
    }
    return altered || confirmed_at(edge);
  }

  // Leaves out the levels that did not last. Returns whether what remains must be fitted again.
  bool drop_spikes() {
    std::vector<std::size_t> kept;
    for (const Line& line : lines_) {
      if (line.size() < shortest_level && !(explained(line.first) && explained(line.end))) continue;
      for (std::size_t place = line.first; place < line.end; ++place) {
        kept.push_back(places_[place]);
      }
    }
    if (kept.size() == places_.size()) return false;
    places_ = std::move(kept);
    lines_.clear();
    return !places_.empty();
  }

  [[nodiscard]] double step_bar(const Line& before, const Line& after, double bar) const {
    if (std::min(before.size(), after.size()) >= shortest_level) return bar;
    if (confirmed_at(after.first)) return std::max(least_, noise_);
    // So short a level may be a spike, and must dwarf the spikes that came before it.
    const auto earlier = std::span(readings_).first(places_[after.first]);
    for (const double kink : kinks_in(earlier.last(std::min<std::size_t>(earlier.size(), 15)))) {
      bar = std::max(bar, 1.5 * kink);
    }
    return 2 * bar;
  }

  // Where a slope meets the level beside it. Only its nearest part is used, since it may curve.
  [[nodiscard]] std::size_t foot_of(const Line& slope, const Line& level) const {
    const std::size_t size = std::max(slope.size() / 2, shortest_slope);
    const std::size_t first = level.first < slope.first ? slope.first : slope.end - size;
    Line near = LineFitter(values()).line(first, first + size, 0);
    if (near.slope * slope.slope <= 0) near = slope;
    const double place = near.middle() + (level.mean - near.mean) / near.slope;
    const auto [lowest, highest] = std::minmax({level.middle(), near.middle()});
    return static_cast<std::size_t>(std::lround(std::clamp(place, lowest, highest)));
  }

  // One drift may have been fitted as several slopes, or as several jumps too small to be steps.
  static std::vector<Shift> joined(const std::vector<Shift>& parts) {
    std::vector<Shift> drifts;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const Shift& part = parts[index];
      if (index == 0 || part.amount * drifts.back().amount < 0 ||
          (part.gradual && parts[index - 1].gradual &&
           part.from > drifts.back().to + shortest_slope)) {
        drifts.push_back(part);
      } else {
        drifts.back() = {drifts.back().from, part.to, drifts.back().amount + part.amount, true};
      }
    }
    return drifts;
  }

  const std::vector<Observation>& readings_;
  double least_;
  double noise_;
  // The readings that are fitted. The lines count in these.
  std::vector<std::size_t> places_;
  std::vector<Line> lines_;
};

}  // namespace

double noise_in(const std::vector<Observation>& readings) {
  return std::max(clearance * deviation_of(readings), 2 * greatest_spell(readings));
}

std::vector<Shift> find_shifts(const std::vector<Observation>& readings, double least,
                               double noise) {
  return readings.empty() ? std::vector<Shift>() : ShiftFinder(readings, least, noise).shifts();
}

}  // namespace umgate
