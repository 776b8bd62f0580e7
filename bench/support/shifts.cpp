#include "support/shifts.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace umgate {
namespace {

constexpr std::size_t shortest_level = 3;
constexpr std::size_t shortest_slope = 5;
// A longer line is fitted in parts, which keeps the search linear.
constexpr std::size_t longest_line = 200;
// In standard deviations. A host's noise has long tails, and lasts over several readings.
constexpr double clearance = 5;
constexpr double hour = 3600;
constexpr double day = 20 * hour;

struct Point {
  double time = 0;
  double value = 0;
};

// The least-squares line through the points from `first` up to `end`.
struct Line {
  std::size_t first = 0;
  std::size_t end = 0;
  Point mean = {};
  double slope = 0;
  // The sum of the squares that it leaves.
  double misfit = 0;

  [[nodiscard]] std::size_t size() const { return end - first; }
  [[nodiscard]] double at(const Point& point) const {
    return mean.value + slope * (point.time - mean.time);
  }
};

// A line that grows backwards from `end`, one point at a time.
class LineFitter {
 public:
  LineFitter(std::span<const Point> points, std::size_t end)
      : points_(points), first_(end), end_(end) {}

  // It slopes only if that lowers the misfit by more than `price`, which is then added to it.
  [[nodiscard]] Line line_from(std::size_t first, double price) {
    const Point& last = points_[end_ - 1];
    while (first_ > first) {
      const double time = points_[--first_].time - last.time;
      const double value = points_[first_].value - last.value;
      widest_gap_ = std::max(widest_gap_, time_ - time);
      time_ = time;
      sum_ = {sum_.time + time, sum_.value + value};
      squares_ = {squares_.time + time * time, squares_.value + value * value};
      products_ += time * value;
    }
    const auto count = static_cast<double>(end_ - first);
    const Point mean{sum_.time / count, sum_.value / count};
    Line line{first,
              end_,
              {last.time + mean.time, last.value + mean.value},
              0,
              squares_.value - sum_.value * mean.value};
    // A slope across one long gap would fit any step in that gap.
    if (line.size() < shortest_slope || widest_gap_ > -0.4 * time_) return line;
    const double moment = products_ - sum_.value * mean.time;
    const double slope = moment / (squares_.time - sum_.time * mean.time);
    if (slope * moment > price) {
      line.slope = slope;
      line.misfit += price - slope * moment;
    }
    return line;
  }

 private:
  std::span<const Point> points_;
  std::size_t first_;
  std::size_t end_;
  // Times and values count from the last point's. This time is the first point's.
  double time_ = 0;
  double widest_gap_ = 0;
  Point sum_;
  Point squares_;
  double products_ = 0;
};

// The lines with the least misfit, where each one costs `price`.
std::vector<Line> best_lines(const std::vector<Point>& points, double price) {
  std::vector<double> costs = {0};
  costs.resize(points.size() + 1, std::numeric_limits<double>::infinity());
  std::vector<Line> last(costs.size());
  for (std::size_t end = 1; end <= points.size(); ++end) {
    LineFitter fitter(points, end);
    for (std::size_t first = end; first-- > end - std::min(end, longest_line);) {
      const Line tried = fitter.line_from(first, price);
      if (costs[first] + tried.misfit + price > costs[end]) continue;
      costs[end] = costs[first] + tried.misfit + price;
      last[end] = tried;
    }
  }
  std::vector<Line> lines;
  for (std::size_t end = points.size(); end > 0; end = last[end].first) {
    lines.insert(lines.begin(), last[end]);
  }
  return lines;
}

// How far a reading lies from the mean of its neighbours, which a slope does not affect.
struct Kink {
  double size = 0;
  // Whether the conditions changed among the three.
  bool altered = false;
};

std::vector<Kink> kinks_in(std::span<const Observation> readings) {
  std::vector<Kink> kinks;
  for (std::size_t place = 2; place < readings.size(); ++place) {
    const double between = (readings[place].value + readings[place - 2].value) / 2;
    kinks.push_back({std::abs(readings[place - 1].value - between),
                     readings[place - 1].altered || readings[place].altered});
  }
  return kinks;
}

// The standard deviation. The two greatest kinks may be those around one step, and so may any
// that came with a change of conditions and dwarf all that did not.
double deviation_of(const std::vector<Observation>& readings) {
  auto kinks = kinks_in(readings);
  if (kinks.size() < 3) return 0;
  std::ranges::sort(kinks, {}, &Kink::size);
  kinks.resize(kinks.size() - 2);
  const auto calm = std::ranges::find(kinks.rbegin(), kinks.rend(), false, &Kink::altered);
  if (kinks.rend() - calm > 1) {
    std::erase_if(kinks, [most = 4 * calm->size](const Kink& kink) { return kink.size > most; });
  }
  constexpr double median_kink = 0.826;
  return (kinks[(kinks.size() - 1) / 2].size + kinks[kinks.size() / 2].size) / 2 / median_kink;
}

// How far `values[place]` lies over the lowest value of the day before or after it: up to the first
// change of conditions, and in all.
std::pair<double, double> rise_at(const std::vector<Observation>& readings,
                                  const std::vector<double>& values, std::size_t place,
                                  bool after) {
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

// Readings of one day may share a neighbour's spell, which their scatter does not show. These are
// their heights in a spell that had no reason to come, or none to go.
std::vector<double> spells_in(const std::vector<Observation>& readings) {
  std::vector<double> values;
  for (std::size_t place = 0; place < readings.size(); ++place) {
    const auto [low, high] = std::minmax(readings[std::max<std::size_t>(place, 1) - 1].value,
                                         readings[std::min(place + 1, readings.size() - 1)].value);
    values.push_back(std::clamp(readings[place].value, low, high));
  }
  std::vector<double> heights;
  for (std::size_t place = 0; place < values.size(); ++place) {
    const auto came = rise_at(readings, values, place, false);
    const auto went = rise_at(readings, values, place, true);
    heights.push_back(
        std::max(std::min(came.first, went.second), std::min(came.second, went.first)));
  }
  return heights;
}

// The height that spells reach on one day in four.
double usual_spell(const std::vector<Observation>& readings) {
  const auto heights = spells_in(readings);
  std::vector<double> days = {0};
  for (std::size_t place = 0, dawn = 0; place < readings.size(); ++place) {
    if (std::abs(readings[place].seconds - readings[dawn].seconds) > day) {
      dawn = place;
      days.push_back(0);
    }
    days.back() = std::max(days.back(), heights[place]);
  }
  std::ranges::sort(days);
  return days[days.size() * 3 / 4];
}

class ShiftFinder {
 public:
  ShiftFinder(const std::vector<Observation>& readings, double least, double noise)
      : readings_(readings), least_(least), noise_(noise) {
    const auto [lowest, highest] = std::ranges::minmax(readings, {}, &Observation::value);
    if (highest.value - lowest.value < std::max(least, noise)) return;
    const auto spells = spells_in(readings);
    double time = 0;
    for (std::size_t place = 0; place < readings.size(); ++place) {
      // Readings that are undated, or closer than an hour, count as evenly spaced.
      if (place > 0) time += std::max(hour, readings[place].seconds - readings[place - 1].seconds);
      // A spell too rare to count as noise is no change of level either.
      if (2 * spells[place] > std::max(least, noise)) continue;
      places_.push_back(place);
      points_.push_back({time, readings[place].value});
    }
    // Even exact values do not lie on straight lines, so some noise is always assumed.
    const double variance =
        std::pow(std::max(deviation_of(readings), std::min(least / 6, 0.0035)), 2);
    const double price = variance * (4 + 2 * std::log(static_cast<double>(readings.size())));
    do {
      lines_ = best_lines(points_, price);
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
      Shift part{line.first, line.end - 1, line.slope * span_of(line), true};
      if (index > 0) {
        const Line& before = lines_[index - 1];
        const Point& left = points_[line.first - 1];
        const Point& right = points_[line.first];
        const Shift jump{line.first - 1, line.first, line.at(right) - before.at(left)};
        // Each slope may have gone on through its half of the gap, for as long again as it lasted.
        const double half = (right.time - left.time) / 2;
        const double crept = before.slope * std::min(half, span_of(before)) +
                             line.slope * std::min(half, span_of(line));
        const double sudden =
            jump.amount - std::clamp(jump.amount, std::min(crept, 0.0), std::max(crept, 0.0));
        if (std::abs(sudden) >= step_bar(before, line, bar)) {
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
  [[nodiscard]] double span_of(const Line& line) const {
    return points_[line.end - 1].time - points_[line.first].time;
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
    std::vector<Point> points;
    for (const Line& line : lines_) {
      if (line.size() < shortest_level && !(explained(line.first) && explained(line.end))) continue;
      for (std::size_t place = line.first; place < line.end; ++place) {
        kept.push_back(places_[place]);
        points.push_back(points_[place]);
      }
    }
    if (kept.size() == places_.size()) return false;
    places_ = std::move(kept);
    points_ = std::move(points);
    lines_.clear();
    return !places_.empty();
  }

  [[nodiscard]] double step_bar(const Line& before, const Line& after, double bar) const {
    if (std::min(before.size(), after.size()) >= shortest_level) return bar;
    if (confirmed_at(after.first)) return std::max(least_, noise_);
    // So short a level may be a spike, and must dwarf the spikes that came before it.
    const auto earlier = std::span(readings_).first(places_[after.first]);
    for (const Kink& kink : kinks_in(earlier.last(std::min<std::size_t>(earlier.size(), 15)))) {
      if (!kink.altered) bar = std::max(bar, 1.5 * kink.size);
    }
    return 2 * bar;
  }

  // Where a slope meets the level beside it. Only its nearest part is used, since it may curve.
  [[nodiscard]] std::size_t foot_of(const Line& slope, const Line& level) const {
    const std::size_t size = std::max(slope.size() / 2, shortest_slope);
    const std::size_t first = level.first < slope.first ? slope.first : slope.end - size;
    Line near = LineFitter(points_, first + size).line_from(first, 0);
    if (near.slope * slope.slope <= 0) near = slope;
    const auto [earliest, latest] = std::minmax(level.mean.time, near.mean.time);
    const double time = std::clamp(
        near.mean.time + (level.mean.value - near.mean.value) / near.slope, earliest, latest);
    const auto nearest = std::ranges::min_element(
        points_, {}, [&](const Point& point) { return std::abs(point.time - time); });
    return static_cast<std::size_t>(nearest - points_.begin());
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
  std::vector<Point> points_;
  std::vector<Line> lines_;
};

}  // namespace

double noise_in(const std::vector<Observation>& readings) {
  return std::max(clearance * deviation_of(readings), 2 * usual_spell(readings));
}

std::vector<Shift> find_shifts(const std::vector<Observation>& readings, double least,
                               double noise) {
  return readings.empty() ? std::vector<Shift>() : ShiftFinder(readings, least, noise).shifts();
}

}  // namespace umgate
